"""The names of places within a record."""

import re


def heading_slug(heading: str) -> str:
    """GitHub's name for a heading."""
    return re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")


def anchor(name: str) -> str:
    """The id for a name in a record. The prefix keeps it apart from the page's own ids."""
    return "h-" + name.lower().removeprefix("user-content-").replace(" ", "-")
