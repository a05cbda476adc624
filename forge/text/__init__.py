"""Plain-text utilities that do not depend on Forge's file formats."""
