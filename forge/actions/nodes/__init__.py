"""Write, move, remove and save nodes."""
