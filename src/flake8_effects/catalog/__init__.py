"""What libraries, programs, SQL and HTTP do. Knows nothing of the checked project."""
