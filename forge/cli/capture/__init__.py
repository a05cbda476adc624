"""The commands that turn talk into decisions."""
