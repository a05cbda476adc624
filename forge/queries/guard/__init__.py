"""Check a plan or a change against the decisions in force."""
