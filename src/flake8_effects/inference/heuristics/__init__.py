"""Every guess. One may accuse, keep quiet or cost precision, and none verifies."""
