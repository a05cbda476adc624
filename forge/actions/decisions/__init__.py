"""Make a decision."""
