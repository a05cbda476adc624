"""Read-only queries. None of them writes to the worktree."""
