"""Every tool's inferred effects as a file, and holding the code against such a file."""
