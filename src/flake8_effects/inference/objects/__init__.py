"""Python's data model: calls, attributes, instances and changes in place."""
