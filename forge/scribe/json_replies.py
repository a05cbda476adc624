"""Find and read the JSON object in an agent's reply. Error messages are worded for the agent to act on."""

import json
import re
from collections.abc import Iterator
from typing import Any

from forge.agents.interface import BadReply
from forge.agents.prompt_text import well_formed
from forge.text.display import one_line
from forge.text.names import fold

_MAX_ITEMS = 100
_MAX_BROKEN_OBJECTS = 2000
_OBJECT_START = re.compile(r"""\{\s*["']""")


class ReplyFields:
    """A JSON object being read. Problems are collected, so that one correction request can list them all."""

    def __init__(self, values: dict[str, Any], prefix: str, problems: list[str]) -> None:
        self.values = values
        self._prefix = prefix
        self.problems = problems

    def add_problem(self, key: str, problem: str) -> None:
        self.problems.append(f"{self._prefix}{key} {problem}")

    def text(self, key: str) -> str:
        value = self.values.get(key)
        text = well_formed(value).strip() if isinstance(value, str) else ""
        if not text:
            self.add_problem(key, "must be a string that is not empty")
        return text

    def line(self, key: str) -> str:
        return one_line(self.text(key))

    def optional_line(self, key: str) -> str | None:
        return None if self.values.get(key) in (None, "") else self.line(key)

    def optional_object(self, key: str) -> dict[str, Any] | None:
        return value if isinstance(value := self.values.get(key), dict) else None

    def choice(self, key: str, choices: dict[str, str]) -> str:
        chosen = choices.get(str(self.values.get(key)).strip().lower(), "")
        if not chosen:
            self.add_problem(key, f"must be one of {', '.join(dict.fromkeys(choices.values()))}")
        return chosen

    def items(self, key: str) -> list[Any]:
        value = self.values.get(key)
        if value is not None and (not isinstance(value, list) or len(value) > _MAX_ITEMS):
            self.add_problem(key, f"must be a list of at most {_MAX_ITEMS} items")
            return []
        return value or []

    def texts(self, key: str) -> tuple[str, ...]:
        items = self.items(key)
        if not all(isinstance(item, str) for item in items):
            self.add_problem(key, "must hold only strings")
        return tuple(text for item in items if (text := well_formed(str(item)).strip()))

    def objects(self, key: str) -> list["ReplyFields"]:
        items = self.items(key)
        if not all(isinstance(item, dict) for item in items):
            self.add_problem(key, "must hold only objects")
            return []
        return [
            ReplyFields(item, f"{self._prefix}{key}[{number}].", self.problems) for number, item in enumerate(items)
        ]

    def require_distinct(self, key: str, what: str, names: list[str]) -> None:
        folded = [fold(name) for name in names if name]
        if len(set(folded)) < len(folded):
            self.add_problem(key, f"must each have a {what} of their own")

    def finish(self) -> None:
        if self.problems:
            raise BadReply("In the JSON, " + "; ".join(self.problems[:12]) + ".")


def last_object(reply: str, *keys: str) -> ReplyFields:
    """The last object with one of `keys`. Earlier objects may be drafts or an echo of the prompt."""
    found = list(objects_in(reply, keys))
    if not found:
        raise BadReply(f'The reply holds no JSON object with the key "{keys[0]}".')
    if isinstance(found[-1], BadReply):
        raise found[-1]
    return ReplyFields(found[-1], "", [])


def objects_in(reply: str, keys: tuple[str, ...]) -> Iterator[dict[str, Any] | BadReply]:
    """Each outermost object that has one of `keys`, or why it cannot be read."""
    if reply.lstrip().startswith("<think>"):
        reply = reply.partition("</think>")[2]
    decoder = json.JSONDecoder(strict=False)  # allow raw line breaks in strings; their meaning is clear
    named = re.compile(rf"""["'](?:{"|".join(keys)})["']\s*:""")
    position = broken = 0
    while start := _OBJECT_START.search(reply, position):
        try:
            value, position = decoder.raw_decode(reply, start.start())
        except json.JSONDecodeError as error:
            position = max(error.pos, start.end())
            if named.search(reply, start.start(), position + 20):
                yield _syntax_error(reply, error)
            if (broken := broken + 1) > _MAX_BROKEN_OBJECTS:
                raise BadReply("The reply holds too much that only looks like JSON.") from None
        except (ValueError, RecursionError):
            raise BadReply("The JSON is nested too deeply, or holds a number that is too long.") from None
        else:
            if any(key in value for key in keys):
                yield value


def _syntax_error(reply: str, error: json.JSONDecodeError) -> BadReply:
    if error.msg.startswith("Unterminated") or not reply[error.pos :].strip("` \n"):
        return BadReply("The JSON is cut off. It must be shorter, with every string and bracket closed.")
    near = one_line(reply[max(error.pos - 40, 0) : error.pos + 20])
    return BadReply(f"The JSON is not valid: {error.msg.removesuffix(' at')} near `{near}`.")
