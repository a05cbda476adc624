"""Decide which `Name: text` lines of written minutes are speech, from the evidence in the whole text."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from forge.formats.minutes import words
from forge.formats.minutes.names import NameKind, is_given, is_only_label, is_sentence, kind_of, without_aside
from forge.formats.minutes.outline import BULLET, Outline, plain
from forge.formats.minutes.roster import read_roster
from forge.formats.minutes.stamps import STAMP, is_exported
from forge.text.names import fold, is_chinese

_START = rf"(?P<indent>[ \t]{{0,16}})(?P<bullet>{BULLET})?(?:(?P<before>{STAMP}) {{0,3}}(?:- )?)?"
_OPENINGS = {
    "[": re.compile(
        rf"{_START}\**\\?[\[【](?!\d)(?P<name>[^\[\]【】\\]{{2,40}})\\?[\]】](?:\**[:：]?\** |[:：]|(?<=】))"
    ),
    "<": re.compile(rf"{_START}\\?<(?P<name>[\w|`^-]{{2,30}})\\?> "),
    ":": re.compile(
        rf"{_START}(?P<name>[^\s:：][^:：]{{0,59}}?)\**(?: {{0,3}}(?P<after>{STAMP})\** ?)?"
        r"(?:：|(?<!\d):(?![/:\\])|:(?![\d/:]))(?:\*\*|__|[*_](?= ))?"
    ),
}
_SPEECH = re.compile(
    r"\b(?:I|[Ww]e|[Yy]ou|[Ll]et['’]s)\b|\?|[我你咱吗吧呢？]"
    r"|^(?i:yes|yeah|no|ok|okay|sure|agreed?|thanks|right|fine)(?:[,.!]|$)"
)
_MANNER = re.compile(r" ?[(\[](?:(?:in|on|from|via) )?(?:chat|online|presenting)[)\]]$", re.IGNORECASE)
_VALUE = re.compile(r"[<\[]?https?://\S+$|[\d$¥€`]")
_LISTS = re.compile(
    r"\b(?:action|to-?do|next step|follow-?up|decision|option|alternative|resolution|task)(?: item)?s?\W{0,3}$"
    r"|(?:待办|行动项|决定|决议|结论|方案|选项|分工)(?:事项)?\W{0,3}$",
    re.IGNORECASE,
)


class Opening(NamedTuple):
    """The start of a line that may name its speaker."""

    name: str
    text: str
    indent: int
    style: tuple[str, bool]  # the punctuation around the name, and whether the line is a list item
    is_stamped: bool

    @property
    def key(self) -> str:
        return fold(without_aside(self.name))


def opening_of(line: str) -> Opening | None:
    for mark, pattern in _OPENINGS.items():
        if (found := pattern.match(line)) and (name := plain(found["name"])):
            if mark == "<" and (name in words.HTML_TAGS or f"</{name}>" in line):
                return None
            stamp = found["before"] or found.groupdict().get("after") or ""
            indent, style = len(found["indent"].expandtabs(4)), (mark, bool(found["bullet"]))
            text = line[found.end() :].strip()
            if manner := _MANNER.search(name, 1):
                name, text = name[: manner.start()], f"{manner[0].strip()} {text}"
            return Opening(name, text, indent, style, is_exported(stamp))
    return None


class Speakers:
    def __init__(self, lines: Sequence[str], outline: Outline) -> None:
        self._roster, listing = read_roster(lines, outline)
        body = [n for n, line in enumerate(lines) if line and n not in outline.literal and n not in outline.headings]
        self.openings = {n: opening for n in body if (opening := opening_of(lines[n]))}
        listing |= _listed(lines, outline, self.openings)
        self.candidates = {
            n: opening
            for n, opening in self.openings.items()
            if n not in listing and not self._is_label(opening) and not is_sentence(opening.name)
        }
        self._ordinary_words = set(re.findall(r"(?<![\w@/.\[<-])[a-z]{3,}\b(?![@/:])", "\n".join(lines)))
        by_name = defaultdict(list)
        for opening in self.candidates.values():
            by_name[opening.key].append(opening)
        self.known = {key for key, openings in by_name.items() if self._is_known(openings)}
        unlabelled = len(body) - (len(self.openings) - len(self.candidates))
        self._is_dialogue = len(outline.headings) <= 1 and 3 * len(self.candidates) >= unlabelled
        first = min(self.candidates, default=0)
        self._has_labels = bool(outline.headings) or any(n > first for n in self.openings.keys() - self.candidates)
        self._neighbours = dict(zip(body, zip([-1, *body], [*body[1:], -1], strict=False), strict=False))

    def speaks(self, number: int) -> bool:
        """A name with no evidence of its own must look like a person's, and stand in a conversation."""
        opening = self.candidates.get(number)
        if opening is None or opening.key in self.known:
            return opening is not None
        if not self._is_name(opening) or not opening.text:
            return False
        in_dialogue = self._is_dialogue and not opening.indent and not opening.style[1]
        is_personal = is_given(opening.name) or is_chinese(opening.name) or "," in opening.name
        if _VALUE.match(opening.text) and not is_personal:
            return False
        if in_dialogue and not self._has_labels:
            return True
        beside = sum(
            (other.style, other.indent) == (opening.style, opening.indent)
            and (other.key in self.known or (self._is_name(other) and is_given(other.name)))
            for other in filter(None, map(self.candidates.get, self._neighbours[number]))
        )
        is_spoken = bool(_SPEECH.search(opening.text))
        return max(beside, in_dialogue) + is_spoken + (is_given(opening.name) or (is_personal and in_dialogue)) >= 2

    def _is_label(self, opening: Opening) -> bool:
        if kind_of(opening.name) is NameKind.ROLE:  # as in `Reviewer: NAME`
            return fold(opening.text) in self._roster or fold(opening.text) in words.GIVEN_NAMES
        is_confirmed = opening.is_stamped or opening.key in self._roster
        return is_only_label(opening.name) if is_confirmed else kind_of(opening.name) is NameKind.LABEL

    def _is_name(self, opening: Opening) -> bool:
        is_ordinary = opening.name.istitle() and opening.key in self._ordinary_words and not is_given(opening.name)
        return kind_of(opening.name) is NameKind.NAME and not is_ordinary

    def _is_known(self, openings: Sequence[Opening]) -> bool:
        first = openings[0]
        kind = kind_of(first.name)
        if kind is NameKind.ROLE or first.key in self._roster or any(opening.is_stamped for opening in openings):
            return True
        spoken = sum(bool(_SPEECH.search(opening.text)) for opening in openings)
        if self._is_name(first):
            return len(openings) >= 2 and spoken >= 1
        personal = sum(bool(re.search(r"\bI\b|[我你]", opening.text)) for opening in openings)
        return personal >= 2 and (kind is not NameKind.PHRASE or (len(openings) >= 3 and first.name[0].isalpha()))


def _listed(lines: Sequence[str], outline: Outline, openings: dict[int, Opening]) -> set[int]:
    """The list items under a title such as "Action items", where a name is an owner or an option."""
    listed = set()
    depth = None  # the least indent of an item
    for number, line in enumerate(lines):
        item = re.match(rf"(\s*){BULLET}", line)
        opening = openings.get(number)
        is_label = opening and not opening.text and kind_of(opening.name) is NameKind.LABEL
        if (number in outline.headings or is_label) and len(line) < 60 and _LISTS.search(plain(line)):
            depth = len(item[1]) + 1 if item else 0
        elif item and depth is not None and len(item[1]) >= depth:
            listed.add(number)
        elif line[:1].strip() and not re.fullmatch(r"[-=]+", line):
            depth = None
    return listed
