"""Every command, and where its function is. A module is imported only when one of its commands is used."""

from enum import Flag, auto
from typing import NamedTuple


class Takes(Flag):
    """The options that many commands share."""

    NOTHING = 0
    JSON = auto()
    SESSION = auto()
    ACTOR = auto()


READS = Takes.JSON
READS_SESSION = Takes.JSON | Takes.SESSION
STARTS = Takes.JSON | Takes.ACTOR
WRITES = Takes.JSON | Takes.SESSION | Takes.ACTOR


class Entry(NamedTuple):
    module: str  # in forge.cli
    function: str
    takes: Takes


SECTIONS: dict[str, dict[str, Entry]] = {
    "Record": {
        "init": Entry("record.setup", "init", READS),
        "status": Entry("record.sessions", "status", READS_SESSION),
        "session new": Entry("record.sessions", "new", STARTS),
        "session list": Entry("record.sessions", "list_sessions", READS),
        "session show": Entry("record.sessions", "show_session", READS_SESSION),
        "session use": Entry("record.sessions", "use", READS_SESSION),
        "session pause": Entry("record.sessions", "pause", WRITES),
        "session resume": Entry("record.sessions", "resume", WRITES),
        "session ship": Entry("record.sessions", "ship", WRITES),
        "session rename": Entry("record.sessions", "rename", WRITES),
        "session link": Entry("record.sessions", "link", WRITES),
        "say": Entry("record.turns", "say", WRITES),
        "decide": Entry("record.decide", "decide", WRITES),
        "node write": Entry("record.nodes", "write", WRITES),
        "node mv": Entry("record.nodes", "move", WRITES),
        "node rm": Entry("record.nodes", "remove", WRITES),
        "node confirm": Entry("record.nodes", "confirm", WRITES),
        "save": Entry("record.nodes", "save", WRITES),
        "undo": Entry("record.turns", "undo", WRITES),
        "import minutes": Entry("record.turns", "import_minutes", WRITES),
        "import adr": Entry("record.setup", "import_adr", READS),
        "artifact prd": Entry("record.artifacts", "prd", WRITES),
        "artifact adr": Entry("record.artifacts", "adr", WRITES),
        "artifact link": Entry("record.artifacts", "link", WRITES),
        "sync": Entry("record.sync", "sync", WRITES),
    },
    "Capture": {
        "distill": Entry("capture.talk", "distill", READS_SESSION),
        "inbox": Entry("capture.inbox", "inbox", READS),
        "proposal accept": Entry("capture.inbox", "accept", WRITES),
        "proposal reject": Entry("capture.inbox", "reject", WRITES),
        "ask": Entry("capture.talk", "ask", WRITES),
        "enrich": Entry("capture.cards", "enrich", READS),
        "connect": Entry("capture.coding_agents", "connect", READS),
        "hook": Entry("capture.coding_agents", "hook", Takes.NOTHING),
    },
    "Ask": {
        "who-wrote": Entry("ask.provenance", "who_wrote", READS),
        "blame": Entry("ask.provenance", "blame", READS),
        "history": Entry("ask.provenance", "history", READS),
        "why": Entry("ask.questions", "why", READS),
        "search": Entry("ask.questions", "search", READS),
        "replay": Entry("record.sessions", "replay", READS_SESSION),
        "tree": Entry("ask.nodes", "tree", READS),
        "node list": Entry("ask.nodes", "list_nodes", READS),
        "node show": Entry("ask.nodes", "show_node", READS),
        "impact": Entry("ask.graph", "impact", READS),
        "context": Entry("ask.questions", "context", READS),
        "guard": Entry("ask.checks", "guard", READS),
        "diff": Entry("ask.checks", "diff", READS),
        "check": Entry("ask.checks", "check", READS),
        "export": Entry("ask.graph", "export", READS),
    },
    "Relay": {
        "run": Entry("relay.runs", "run", WRITES),
        "approve": Entry("relay.runs", "approve", WRITES),
        "reject": Entry("relay.runs", "reject", WRITES),
        "revise": Entry("relay.runs", "revise", WRITES),
        "agents check": Entry("relay.agents", "check", READS),
        "workflow list": Entry("relay.workflows", "list_workflows", READS),
        "workflow add": Entry("relay.workflows", "add", READS),
        "workflow suggest": Entry("relay.workflows", "suggest", READS),
    },
    "Learn": {
        "note": Entry("learn.retro", "note", WRITES),
        "retro session": Entry("learn.retro", "session", READS_SESSION),
        "retro accept": Entry("learn.retro", "accept", WRITES),
        "retro reject": Entry("learn.retro", "reject", WRITES),
        "retro window": Entry("learn.retro", "window", READS),
        "retro patterns": Entry("learn.retro", "patterns", READS),
        "digest": Entry("learn.digests", "digest", READS_SESSION),
        "session env": Entry("learn.digests", "env", READS_SESSION),
        "import transcript": Entry("learn.digests", "import_transcript", STARTS),
        "import workplan": Entry("learn.tasks", "import_workplan", STARTS),
        "task list": Entry("learn.tasks", "list_tasks", READS),
        "task set": Entry("learn.tasks", "set_task", WRITES),
    },
    "Serve": {
        "serve": Entry("serve.server", "serve", Takes.NOTHING),
        "token add": Entry("serve.tokens", "add", READS),
        "token list": Entry("serve.tokens", "list_tokens", READS),
        "token revoke": Entry("serve.tokens", "revoke", READS),
        "site": Entry("serve.site", "site", READS),
        "mcp": Entry("serve.server", "mcp", Takes.NOTHING),
    },
    "Try": {
        "demo": Entry("demo", "demo", Takes.NOTHING),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}
FIRST_COMMANDS = ("why", "guard", "decide", "connect", "serve")  # the ones that most people need

GROUPS = {
    "session": "Start, list, show and close Sessions.",
    "node": "Write, move, list and show Ontology nodes.",
    "import": "Import minutes, ADR folders, transcripts and workplans.",
    "artifact": "Write a PRD or ADRs, or link a pull request.",
    "proposal": "Accept or reject proposed decisions, stories and risks.",
    "agents": "Check the agents in your config.",
    "workflow": "List, add and choose agent workflows.",
    "retro": "Show retrospectives and review their proposals.",
    "task": "List and change the tasks of imported workplans.",
    "token": "Manage teammates' tokens for the web app and API.",
}
