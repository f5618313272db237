"""Finds claims: decorators, comments and tool registrations."""
