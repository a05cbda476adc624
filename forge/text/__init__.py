"""Plain-text tools that know nothing of Forge's file formats."""
