"""`check`, `diff`, and the conflicts between decisions."""
