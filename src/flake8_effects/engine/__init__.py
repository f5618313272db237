"""The one entry point that the front ends share: `workspace.Workspace`."""
