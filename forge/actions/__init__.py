"""The actions that users perform. Each action ends in one transaction."""
