"""Abstract evaluation on demand: what a value may be, and so what a function reaches."""
