"""Forge's own words in Chinese. The code is written in English, and the files in `zh/` translate each phrase."""

import re
import tomllib
from functools import cache
from importlib import resources

LANGUAGES = {"en": "English", "zh": "中文"}
PLACEHOLDER = r"{(\w+)}"
# English labels for stored names that are not readable as they are.
_ENGLISH = {
    "UserStory": "User story",
    "TechStack": "Tech stack",
    "DesignSpec": "Design spec",
    "session": "Session",
    "prd": "PRD",
    "adr": "ADR",
    "pr": "PR",
    "depends_on": "depends on",
    "run-state": "run",
}


def translate(language: str, phrase: object, **values: object) -> str:
    """`one|many` is chosen by `n`. A phrase that is not known, such as a team's own node type, stays as it is."""
    text = (chinese() if language == "zh" else _ENGLISH).get(str(phrase), str(phrase))
    if "n" in values:
        text = text.split("|")[0 if values["n"] == 1 else -1]
        values["n"] = f"{values['n']:,}"
    return re.sub(PLACEHOLDER, lambda found: str(values[found[1]]), text) if values else text


def preferred_language(accepted: str) -> str:
    """The first language in an Accept-Language header that the pages support."""
    tags = re.findall(r"(?:^|,)\s*([a-z]+)", accepted.lower())
    return next((tag for tag in tags if tag in LANGUAGES), "en")


@cache
def chinese() -> dict[str, str]:
    names = sorted(file.name for file in (resources.files(__package__) / "zh").iterdir())
    return {english: text for name in names for english, text in phrases_in(name).items()}


def phrases_in(name: str) -> dict[str, str]:
    return tomllib.loads((resources.files(__package__) / "zh" / name).read_text("utf-8"))
