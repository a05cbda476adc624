"""The Session file format."""
