"""The commands for the journal, retrospectives, digests and tasks."""
