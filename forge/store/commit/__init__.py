"""The transaction that commits a turn, and its rollback."""
