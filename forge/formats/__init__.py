"""Parsers and writers that convert between text and the model."""
