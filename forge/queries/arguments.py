"""Validate arguments that must be one of a fixed set of values or within a range."""

from collections.abc import Sequence

from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.node import TYPES, known_type
from forge.text.display import one_line
from forge.text.names import field_name


def one_of(what: str, given: str, allowed: Sequence[str]) -> str:
    """Matching ignores letter case, and treats `-` and `_` as the same."""
    for choice in allowed:
        if field_name(choice) == field_name(given):
            return choice
    raise ForgeError(
        "bad-value", f"“{one_line(given, 40)}” is not a known {what}.", f"Use one of: {', '.join(allowed)}."
    )


def node_type(project: Project, given: str, *others: str) -> str:
    return known_type(given) or one_of("type", given, list(dict.fromkeys([*TYPES, *project.nodes.types(), *others])))


def at_least_one(what: str, number: int) -> int:
    if number < 1:
        raise ForgeError("bad-value", f"The {what} is {number}.", "Give a number of at least 1.")
    return number
