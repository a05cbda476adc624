"""Journal entries, reviews and tasks."""
