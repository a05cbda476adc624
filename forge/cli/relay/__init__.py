"""The commands for runs and workflows."""
