"""Read the reply, the token counts and any reported error from a coding agent's output."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from forge.agents.interface import FailureKind

_INPUT_COUNTS = (
    *("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens"),
    *("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"),
)
_OUTPUT_COUNTS = ("outputTokens", "output_tokens")
_AIDER_BANNER = re.compile(r"^Aider v\d", re.MULTILINE)
_AIDER_ERROR = re.compile(r"^(?:litellm\.\w*(?:Error|Timeout):|Model \S+ has hit a token limit!)", re.MULTILINE)
_AIDER_PROGRESS = re.compile(r"^(?:Tokens: |Applied edit to |Commit [0-9a-f]{7})", re.MULTILINE)
_AIDER_KINDS: dict[str, FailureKind] = {
    "Authentication|PermissionDenied": "unauthorised",
    "RateLimit": "rate-limited",
    "ContextWindow|token limit": "token-limit",
    "Connection|Timeout|InternalServer|Unavailable|BadGateway": "unreachable",
}


@dataclass(frozen=True, slots=True)
class ProgramOutput:
    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    failure: FailureKind | None = None  # if set, `text` is the program's own account of the error


def read_output(printed: str) -> ProgramOutput:
    """The output of a program that is not recognised is its reply."""
    return _claude_code(printed) or _aider_error(printed) or ProgramOutput(printed)


def _claude_code(printed: str) -> ProgramOutput | None:
    result = _last_message(printed)
    if result.get("type") != "result" or not result.keys() & {"usage", "modelUsage", "is_error"}:
        return None
    # `usage` covers only the main conversation. `modelUsage` also has sub-agents and compaction.
    by_model = result.get("modelUsage")
    usages = list(by_model.values()) if isinstance(by_model, dict) and by_model else [result.get("usage")]
    counts = _total(usages, _INPUT_COUNTS), _total(usages, _OUTPUT_COUNTS)
    text, subtype, errors = str(result.get("result") or ""), str(result.get("subtype")), result.get("errors")
    if not result.get("is_error") and not subtype.startswith("error"):
        return ProgramOutput(text, *counts)
    listed = "; ".join(map(str, errors)) if isinstance(errors, list) else ""
    return ProgramOutput(text or listed or subtype, *counts, "refused")


def _last_message(printed: str) -> dict[str, Any]:
    """`--output-format json` prints one object, or a list with `--verbose`. `stream-json` prints one on each line."""
    for candidate in (printed, printed.rstrip().rpartition("\n")[2]):
        with suppress(ValueError, RecursionError):
            match json.loads(candidate):
                case dict(message) | [*_, dict(message)]:
                    return message
    return {}


def _total(usages: list[Any], names: tuple[str, ...]) -> int:
    counts = (usage.get(name) for usage in usages if isinstance(usage, dict) for name in names)
    return sum(count for count in counts if type(count) is int and count > 0)


def _aider_error(printed: str) -> ProgramOutput | None:
    """aider exits 0 after a model error. An error that is followed by progress was retried, or is part of a reply."""
    errors = list(_AIDER_ERROR.finditer(printed)) if _AIDER_BANNER.search(printed) else []
    if not errors or _AIDER_PROGRESS.search(printed, errors[-1].end()):
        return None
    kinds = (kind for pattern, kind in _AIDER_KINDS.items() if re.search(pattern, errors[-1][0]))
    return ProgramOutput(printed[errors[-1].start() :], failure=next(kinds, "refused"))
