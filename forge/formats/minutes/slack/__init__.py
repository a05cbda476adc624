"""Slack: pasted text, and the files of an export."""
