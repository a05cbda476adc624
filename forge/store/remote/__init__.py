"""Fetching, merging and pushing."""
