"""Documents generated from the record."""
