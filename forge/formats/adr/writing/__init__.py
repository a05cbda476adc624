"""Write a record, or change its status, in a team's own dialect."""
