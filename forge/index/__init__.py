"""Data derived from files and history, cached under the Git directory."""
