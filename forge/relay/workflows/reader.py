"""Parse and validate a workflow's YAML. Every error names the file and the line."""

import re
from collections.abc import Collection
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import yaml

from forge.formats.markdown.frontmatter import load_yaml
from forge.model.errors import ForgeError, Unreadable
from forge.relay.workflows.model import AGENT_ROLES, ENDS, OUTCOMES, Step, Transition, Workflow
from forge.text.display import one_line

NAME = r"[^\W_][\w-]{0,59}"
NAME_RULE = "Use up to 60 letters, digits, `-` and `_`."
_MAX_TRANSITIONS = 50
_AGENT_CALL_KEYS = ("instructions", "timeout", "max_tokens", "access")
_KEYS = {
    "agent": ("role", *_AGENT_CALL_KEYS),
    "gate": ("gate", "timeout", "protect"),
    "approval": (),
    "review": ("reviewers", "minimum", "degraded_minimum", *_AGENT_CALL_KEYS),
    "publish": (),
}


class _Value:
    """A value in the YAML, with the line of its key."""

    def __init__(self, node: yaml.Node, name: str, line: int) -> None:
        self.node, self.name, self.line = node, name, line

    def error(self, problem: str, hint: str = "Fix that line.") -> Unreadable:
        return Unreadable(f"{f'`{self.name}`' if self.name else 'The workflow'} {problem}.", hint, self.line)

    def entries(self, known: Collection[str] | None = None) -> dict[str, "_Value"]:
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error("must contain `key: value` lines")
        found: dict[str, _Value] = {}
        for key, node in self.node.value:
            name = _Value(key, self.name, key.start_mark.line + 1).text()
            value = _Value(node, f"{self.name}.{one_line(name, 60)}".lstrip("."), key.start_mark.line + 1)
            if name in found:
                raise value.error("appears twice", "Remove or rename one.")
            if known is not None and name not in known:
                raise value.error("is not known here", _choices(name, known))
            found[name] = value
        return found

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode) or not self.node.value.strip():
            raise self.error("must be text")
        return str(self.node.value).strip()

    def one_of(self, allowed: Collection[str]) -> str:
        if (given := self.text()) not in allowed:
            raise self.error(f"cannot be “{one_line(given, 60)}”", _choices(given, allowed))
        return given

    def number(self) -> int:
        if not isinstance(self.node, yaml.ScalarNode) or not re.fullmatch(r"[1-9][0-9]{0,8}", self.node.value):
            raise self.error("must be a whole number from 1 to 999999999")
        return int(self.node.value)

    def texts(self) -> tuple[str, ...]:
        if not isinstance(self.node, yaml.SequenceNode) or not self.node.value:
            raise self.error("must be a list, such as [one, two]")
        return tuple(_Value(item, self.name, item.start_mark.line + 1).text() for item in self.node.value)


def read_workflow(source: str, file: str) -> Workflow:
    try:
        load_yaml(source)  # only checks limits and syntax; the line numbers come from the YAML nodes
        root = yaml.compose(source, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        if root is None:
            raise Unreadable("is empty.", "Add `steps:`; `forge workflow add NAME` writes an example.", 1)
        return _workflow(_Value(root, "", root.start_mark.line + 1), source)
    except Unreadable as error:
        raise ForgeError("bad-workflow", error.about(file).message, error.hint) from None


def _workflow(root: _Value, source: str) -> Workflow:
    top = root.entries(("description", "max_transitions", "steps"))
    written = top["steps"].entries() if "steps" in top else {}
    if not written:
        raise top.get("steps", root).error("has no steps", "Add them under `steps:`, each by its name.")
    steps = {name: _step(name, value, list(written)) for name, value in written.items()}
    reached = [next(iter(steps))]
    for name in reached:
        reached += {edge.to for edge in steps[name].on.values()} - {*reached, *ENDS}
    if unreachable := next((name for name in steps if name not in reached), None):
        raise written[unreachable].error("is never reached", "Point an outcome to it under `on:`, or remove it.")
    if not any(edge.to == "completed" for step in steps.values() for edge in step.on.values()):
        raise top["steps"].error("can never complete", "Point an outcome to `completed`.")
    description = top["description"].text() if "description" in top else ""
    limit = top["max_transitions"].number() if "max_transitions" in top else _MAX_TRANSITIONS
    return Workflow(source, description, steps, limit)


def _step(name: str, value: _Value, order: list[str]) -> Step:
    if name in ENDS or not re.fullmatch(NAME, name):
        raise value.error("is not a valid step name", f"{NAME_RULE} These names are reserved: {', '.join(ENDS)}.")
    if "kind" not in value.entries():
        raise value.error("has no `kind`", f"Add one of: {', '.join(OUTCOMES)}.")
    kind = value.entries()["kind"].one_of(OUTCOMES)
    keys = value.entries(("kind", "on", "max_attempts", *_KEYS[kind]))
    numbers = ("max_attempts", "timeout", "max_tokens", "minimum", "degraded_minimum")
    given: dict[str, Any] = {key: keys[key].number() for key in numbers if key in keys}
    given |= {key: keys[key].text() for key in ("instructions", "gate") if key in keys}
    given |= {key: keys[key].texts() for key in ("protect", "reviewers") if key in keys}
    step = Step(name, kind, _edges(name, kind, keys.get("on"), order), **given)
    if kind == "agent":
        if "role" not in keys:
            raise value.error("has no `role`", f"Add one of: {', '.join(AGENT_ROLES)}.")
        access = keys["access"].one_of(("write", "read-only")) if "access" in keys else "write"
        return replace(step, role=keys["role"].one_of(AGENT_ROLES), writes=access == "write")
    if kind == "gate":
        return replace(step, gate=step.gate or "test")
    return _review(step, value, keys) if kind == "review" else step


def _review(step: Step, value: _Value, keys: dict[str, _Value]) -> Step:
    if not step.reviewers:
        raise value.error("has no `reviewers`", "Name them: `reviewers: [correctness, design]`.")
    if "access" in keys:
        keys["access"].one_of(("read-only",))
    folded = [name.casefold().replace("_", "-") for name in step.reviewers]  # as the config matches them
    for name, plain in zip(step.reviewers, folded, strict=True):
        if not re.fullmatch(NAME, name):
            raise keys["reviewers"].error(f"cannot contain “{one_line(name, 60)}”", NAME_RULE)
        if plain in AGENT_ROLES:
            raise keys["reviewers"].error(f"contains `{name}`, an authoring role", "Give reviewers their own names.")
        if folded.count(plain) > 1:
            raise keys["reviewers"].error(f"names `{name}` twice", "A reviewer counts once: remove one.")
    minimum = step.minimum or len(step.reviewers)
    if minimum > len(step.reviewers):
        raise keys["minimum"].error(f"is above the number of reviewers ({len(step.reviewers)})")
    if step.degraded_minimum and step.degraded_minimum >= minimum:
        raise keys["degraded_minimum"].error(f"must be below the minimum ({minimum})")
    return replace(step, minimum=minimum)


def _edges(name: str, kind: str, written: _Value | None, order: list[str]) -> dict[str, Transition]:
    success, *failures = OUTCOMES[kind]
    next_step = [*order, "completed"][order.index(name) + 1]
    edges = {success: Transition(next_step)} | {
        outcome: Transition("cancelled" if kind == "approval" else "failed") for outcome in failures
    }
    for outcome, value in written.entries(OUTCOMES[kind]).items() if written else ():
        keys = {"to": value} if isinstance(value.node, yaml.ScalarNode) else value.entries(("to", "max_transitions"))
        if "to" not in keys:
            raise value.error("has no `to`", "Name the step or the end that it leads to.")
        limit = keys["max_transitions"].number() if "max_transitions" in keys else None
        edges[outcome] = Transition(keys["to"].one_of([*order, *ENDS]), limit)
    return edges


def _choices(given: str, allowed: Collection[str]) -> str:
    near = get_close_matches(given[:100], list(allowed), 1)
    return f"Did you mean `{near[0]}`?" if near else f"Use one of: {', '.join(allowed)}."
