"""The messages of a Slack export: JSON arrays, one for each channel and day."""

import html
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from forge.formats.minutes.remarks import Utterance, merged
from forge.formats.transcripts.rows import Row, table, word
from forge.model.errors import Unreadable

USER_FILES = ("users.json", "org_users.json")
_SPOKEN = ("", "thread_broadcast", "reply_broadcast", "me_message", "file_share")
_REFERENCE = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")


def channel_text(files: Mapping[str, str]) -> str:
    """One text for `read_minutes`, from the contents of a channel's day files and the export's users, by file name."""
    rows = {name: _rows(text) for name, text in sorted(files.items())}
    if broken := next((name for name, found in rows.items() if found is None), None):
        raise Unreadable("is not a JSON list of objects.", "Export the channel again.").about(broken)
    names = {word(user.get("id")): _name(user) for file in USER_FILES for user in rows.pop(file, None) or ()}
    messages = [message for day in rows.values() for message in day or ()]
    names = _names(messages) | {user: name for user, name in names.items() if name}
    named = [
        {
            "ts": message.get("ts"),
            "thread_ts": message.get("thread_ts"),
            "subtype": message.get("subtype"),
            "bot_id": message.get("bot_id"),
            "user": message.get("user"),
            "user_profile": {"real_name": names.get(word(message.get("user")))},
            "text": re.sub(r"<@(\w+)>", lambda found: f"<@{found[1]}|{names.get(found[1], '')}>", _content(message)),
        }
        for message in messages
    ]
    return json.dumps(named, ensure_ascii=False)


def read_slack_messages(text: str) -> list[Utterance] | None:
    """Replies follow the message that started their thread. What bots and Slack itself wrote becomes notes."""
    messages = _rows(text) if text.lstrip().startswith("[") else None
    if messages is None or not all("ts" in message for message in messages):
        return None
    names = _names(messages)
    threads: dict[str, list[Utterance]] = {}
    for message in messages:
        user = word(message.get("user")).strip()
        is_spoken = user and word(message.get("subtype")) in _SPOKEN and not message.get("bot_id")
        said = html.unescape(_REFERENCE.sub(lambda found: _reference(found, names), _content(message))).strip()
        thread = threads.setdefault(str(message.get("thread_ts") or message["ts"]), [])
        thread.append(Utterance(names.get(user, user) if is_spoken else None, said))
    return merged(each for thread in threads.values() for each in thread)


def _rows(text: str) -> list[Row] | None:
    try:
        rows = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return rows if isinstance(rows, list) and all(isinstance(row, dict) for row in rows) else None


def _name(user: Row) -> str:
    profile = table(user.get("profile")) | {key: value for key, value in user.items() if value}
    return next(filter(None, (word(profile.get(key)).strip() for key in ("real_name", "display_name", "name"))), "")


def _names(messages: Iterable[Row]) -> dict[str, str]:
    return {word(each.get("user")): name for each in messages if (name := _name(table(each.get("user_profile"))))}


def _content(message: Row) -> str:
    """The text, the names of shared files, and other attached messages as quotations."""
    files = [f"[{name}]" for file in _tables(message.get("files")) if (name := word(file.get("name")))]
    attached = (word(each.get("fallback")) or word(each.get("text")) for each in _tables(message.get("attachments")))
    quoted = [f"&gt; {line}" for text in attached for line in text.splitlines()]
    return "\n".join(filter(None, [word(message.get("text")), *files, *quoted]))


def _tables(value: Any) -> list[Row]:
    return [table(item) for item in value] if isinstance(value, list) else []


def _reference(found: re.Match[str], names: Mapping[str, str]) -> str:
    target, label = found[1], found[2]
    if target[0] in "@#!":
        return ("#" if target[0] == "#" else "@") + (names.get(target[1:]) or label or target[1:]).lstrip("@")
    return f"[{label}]({target})" if label and label not in target else target
