"""`why`, `search`, `context`, `impact` and `export`."""
