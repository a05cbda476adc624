"""The SQLite cache of nodes, Sessions and commits."""
