"""What lets one server work on many branches without switching the owner's checkout."""
