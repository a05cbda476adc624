"""Read a record of any dialect as a Decision."""
