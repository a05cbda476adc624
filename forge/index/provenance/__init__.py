"""Which turn or commit wrote a file and each of its lines."""
