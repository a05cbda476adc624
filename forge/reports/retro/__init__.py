"""Retrospectives: of one Session, and of a window of days over several repositories."""

SCHEMA = 1  # version of the retro JSON. Within a version, keys may be added but never removed or redefined.
