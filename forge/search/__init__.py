"""Text search: terms, queries, the Whoosh index, ranking and passages."""
