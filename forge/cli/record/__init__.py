"""The commands that write the record."""
