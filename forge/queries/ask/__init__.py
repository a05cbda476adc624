"""`search`, `context`, `impact` and `export`."""
