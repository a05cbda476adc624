"""Bring decisions to a coding agent through its hooks, and set those hooks up."""
