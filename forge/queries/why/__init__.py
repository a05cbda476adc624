"""Explain a question, a path or a line from decisions, nodes, docs and commit messages."""
