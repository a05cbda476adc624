"""The parts of a record that both reading and writing need."""
