"""The names of places within a record."""


def anchor(name: str) -> str:
    """The id for a name in a record. The prefix keeps it apart from the page's own ids."""
    return "h-" + name.lower().removeprefix("user-content-").replace(" ", "-")
