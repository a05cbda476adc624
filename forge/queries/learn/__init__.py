"""The journal, its signals, digests and tasks."""
