"""Sessions with many entries, made in one commit each."""

from datetime import UTC, datetime, timedelta

from markdown_it import MarkdownIt

from forge.formats.session.turn_records import read_turn
from forge.model.journal import default_severity, note_data

AWKWARD = "a | b\n\n# c `d|e` <script>alert(1)</script> `<img src=x>` [f](http://g) **h**\\"


def stored_turn(turn_id, kind, data, at="2026-01-02T03:04:05+00:00"):
    return read_turn(turn_id, "", {"at": at, "actor": "PM", "kind": kind, "data": data})


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat(timespec="seconds")


def entry(category, text="Something", *evidence, area="other", severity=None, related=(), **more):
    return "note", text, note_data(category, area, severity or default_severity(category), evidence, related) | more


def classed(name, **more):
    return entry("error", f"It was {name}", f"class:{name}", **more)


def record(sandbox, title, *turns, age=0):
    """A new, current Session of `turns` (kind, text, data), `age` days old. Gives their ids."""

    def write(recording):
        recording.now = days_ago(age)
        recording.start_session(title)
        for kind, text, data in turns:
            recording.turns[-1] = recording.add(kind, text)._replace(data=data)  # unchecked, as an editor would
        recording.commit(title)
        return [turn.id for turn in recording.turns[1:]]

    return sandbox.workspace._client.write("test", write)


def html(markdown):
    return MarkdownIt("commonmark").enable("table").render(markdown)
