"""The Pattern Catalog: known problems and their solutions, in markdown that the team edits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib import resources

from forge.actions.recording.turns import Recording, commit_without_turn
from forge.config import OVERRIDES
from forge.formats.markdown.document import Document, without_comments
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.queries.learn.signals import Signal, key_name
from forge.text.display import one_line
from forge.text.escaping import unescape
from forge.text.file import TextFile
from forge.text.redaction import redact

CATALOG = f"{OVERRIDES}/patterns.md"
_KEYS = r"(?im)^\W*(?:keys?|键)\**[:：](?:\*\*)?((?:.*[,，]\n)*.*)"
_FOR_A_LESSON = "Make it a rule: put it in the agents' instructions or the review checklist, or have a gate enforce it."
_FOR_A_STEP = "Read the failed attempts in the Session's replay, and give the step the context or time that it lacked."
_FOR_AREA = {
    "harness": "Reproduce it outside the agent, then fix the tool, permission or setting that it depends on.",
    "gates": "Run the gate on a clean checkout. If it fails there, fix it; if not, run it before handing work over.",
    "implementation": "Find the cause these failures share, fix it, and add a test that fails without the change.",
    "workflow": "Find the step where it starts, and add a check or an approval there, before work builds on it.",
    "documentation": "Correct the misleading page or node, and link it from where people looked first.",
    "security": "Contain it first, revoking whatever was exposed. Then add a gate that would have caught it.",
    "other": "Give it an owner, find the cause, and record what was learned as a lesson.",
}


@dataclass(frozen=True)
class Pattern:
    title: str
    keys: list[str]
    resolutions: list[str]
    path: str | None  # None in the starter set


@dataclass(frozen=True)
class PatternCatalog:
    path: str | None  # None while the team has no file of its own
    patterns: list[Pattern]


def read_catalog(project: Project) -> PatternCatalog:
    """The team's patterns, then the starter patterns whose titles the team has not used."""
    file = project.text(CATALOG)
    own = _patterns(file, CATALOG) if file else []
    titles = {pattern.title for pattern in own}
    starters = [pattern for pattern in _patterns(TextFile.decode(_starter()), None) if pattern.title not in titles]
    return PatternCatalog(CATALOG if file else None, own + starters)


def copy_starter(recording: Recording) -> None:
    project = recording.project
    if project.files.exists(CATALOG):
        raise ForgeError("already-exists", f"{CATALOG} already exists.", "Edit it, or move it away and try again.")
    commit_without_turn(project, {CATALOG: _starter()}, "add the Pattern Catalog", read={CATALOG: None})


def pattern_for(signal: Signal, patterns: Sequence[Pattern]) -> Pattern | None:
    """The first pattern that matches the signal's whole key or its last part: the class, step or normalized summary."""
    names = (signal.key, signal.key.partition(":")[2], signal.key.split(":", 2)[2])
    for pattern in patterns:
        keys = [key_name(key).replace("[", "[[]") for key in pattern.keys]
        if any(fnmatchcase(name, key) for key in keys for name in names):
            return pattern
    return None


def recommendation_for(signal: Signal, patterns: Sequence[Pattern]) -> str:
    if pattern := pattern_for(signal, patterns):
        return pattern.resolutions[0]
    if signal.category == "lesson":
        return _FOR_A_LESSON
    is_step = signal.key.startswith("error:step:") and signal.area not in ("security", "gates")
    return _FOR_A_STEP if is_step else _FOR_AREA[signal.area]


def _starter() -> bytes:
    return (resources.files("forge.reports.retro") / "patterns.md").read_bytes()


def _patterns(file: TextFile, path: str | None) -> list[Pattern]:
    """A `##` section is a pattern, and its list items are its resolutions. Without keys, its heading is its key."""
    document = Document(file)
    items = [
        (token.map[0], one_line(unescape(without_comments(token.content))))
        for number, token in enumerate(document.blocks)
        if token.type == "inline" and token.map and token.level == 3
        if document.blocks[number - 2].type == "list_item_open" and not re.match(_KEYS, token.content)
    ]
    patterns = []
    for section in (section for section in document.sections if section.level == 2):
        stated = ",".join(re.findall(_KEYS, "\n".join(document.prose[section.body : section.end])))
        keys = list(filter(None, (key.strip("` \n") for key in re.split("[,，、]", stated or section.title))))
        if resolutions := [redact(text) for line, text in items if text and section.body <= line < section.end]:
            patterns.append(Pattern(redact(section.title), keys, resolutions, path))
    return patterns
