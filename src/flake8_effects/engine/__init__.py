"""The one entry point that the front ends share: `workspace.Workspace`."""

# Analysis makes many objects and little garbage, so the collector is asked to run rarely.
OBJECTS_PER_COLLECTION = 200_000
