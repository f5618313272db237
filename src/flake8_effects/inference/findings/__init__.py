"""From the graph of calls to findings."""
