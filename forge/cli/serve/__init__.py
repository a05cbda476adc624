"""The commands that serve the record to browsers, programs and agents."""
