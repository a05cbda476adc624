"""`who-wrote`, `blame`, `history` and `replay`."""
