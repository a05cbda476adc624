"""What passes between a run and the people who review its pull request."""
