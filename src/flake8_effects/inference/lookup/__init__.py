"""What a name, a field or an annotation holds."""
