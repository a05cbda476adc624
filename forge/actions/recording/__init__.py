"""Collect turns and their file changes, and commit them together."""
