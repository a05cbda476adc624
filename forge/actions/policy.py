"""Permissions. The rules depend only on the `Caller`, so they are the same in every front end."""

from collections.abc import Sequence
from dataclasses import replace

from forge.index.project import Project
from forge.model.caller import Caller
from forge.model.errors import ForgeError
from forge.model.node import DECISION
from forge.text.display import one_line
from forge.text.names import fold

# Anyone may read the record. The tables below cover every other operation, by its command's name.
_LOCAL_ONLY = {
    **dict.fromkeys(("init", "retro patterns --copy"), "it sets up the repository"),
    **dict.fromkeys(("import adr", "import transcript", "import workplan"), "it reads files on that machine"),
    **dict.fromkeys(("token add", "token list", "token revoke"), "tokens control access to the server"),
    **dict.fromkeys(("connect", "hook"), "it serves the coding agent on that machine"),
    "retro --out": "it writes files on that machine",
    "retro window --repo": "it reads other repositories on that machine",
    "retro window --publish": "it uses that person's own hub settings",
    "diff --post": "it uses that person's own token for the Git host",
    "session use": "the current Session is that person's",
}
_OWNER_ONLY = {
    "save": "unsaved edits in the served worktree are theirs",
    "import minutes": "minutes create turns in other people's names",
    **dict.fromkeys(("enrich", "agents check", "guard --judge"), "it calls their agents, outside any Session"),
    "revise --anyone": "strangers' comments would steer an agent on their machine",
    "workflow add": "a workflow names commands to run on their machine",
}
_MCP_WRITES = ("session new", "say", "decide", "node write", "note", "distill --no-model", "enrich --from")
_ACCESS_LEVELS = ("local", "owner", "teammate", "guest", "mcp")


def require(caller: Caller, operation: str) -> None:
    if caller.access == "local":
        return
    if reason := _LOCAL_ONLY.get(operation):
        message = f"Only someone working in the repository itself may do this: {reason}."
        raise ForgeError("forbidden", message, f"Run `forge {operation}` there.")
    if caller.access == "guest":
        raise ForgeError("forbidden", "A guest can only read.", "Sign in with a token.")
    if caller.access == "mcp" and operation not in _MCP_WRITES:
        raise ForgeError("forbidden", "A coding agent cannot do this.", f"Ask a person to run `forge {operation}`.")
    if caller.access == "teammate" and (reason := _OWNER_ONLY.get(operation)):
        raise ForgeError("forbidden", f"Only the owner may do this: {reason}.", "Ask the owner of the server.")


def switch_caller(current: Caller, requested: Caller) -> Caller:
    """Only a local caller can change its access or stop being an agent. A teammate also keeps their name."""
    if requested.access not in _ACCESS_LEVELS:
        raise ForgeError("bad-value", f"There is no access “{requested.access}”.", f"Use {', '.join(_ACCESS_LEVELS)}.")
    if current.access not in ("local", requested.access):
        raise ForgeError("forbidden", f"A caller with {current.access} access cannot change it.", "Keep `access`.")
    if requested.all_sources and not may_read_sources(current):
        raise ForgeError("forbidden", "This caller may read only the record.", "Leave out `all_sources`.")
    if requested.access == "mcp" or (current.agent and current.access != "local"):
        requested = replace(requested, agent=True)
    if current.access == "teammate":
        if requested.name and fold(one_line(requested.name)) != fold(current.name or ""):
            raise ForgeError("forbidden", f"This token can only act as {current.name}.", "Leave out `actor`.")
        return replace(requested, name=current.name, email=current.email)
    if requested.access == "teammate" and not requested.name:
        raise ForgeError("bad-name", "A teammate needs a name.", "Give the name to record on their turns.")
    return requested


def may_read_code(caller: Caller) -> bool:
    """Callers that are not local can read only the record's documents."""
    return caller.access == "local"


def may_read_sources(caller: Caller) -> bool:
    """Docs and commit messages. Tokens are given out for the record, so others need the owner's consent."""
    return owns_worktree(caller) or caller.all_sources


def may_guard_diff(caller: Caller) -> bool:
    return owns_worktree(caller)


def require_diff_reader(caller: Caller) -> None:
    if not may_guard_diff(caller):
        message = "Only the owner may guard a diff, since the result quotes code."
        raise ForgeError("forbidden", message, "Describe the change in words, or run `forge guard` in your own clone.")


def git_author(caller: Caller) -> dict[str, str]:
    """Git's variables that make a teammate the author. With no email, the owner's would credit the owner on a host."""
    if caller.access != "teammate" or not any(map(str.isalnum, caller.name or "")):
        return {}
    return {"GIT_AUTHOR_NAME": caller.name or "", "GIT_AUTHOR_EMAIL": caller.email or "teammate@forge.invalid"}


def sets_current_session(caller: Caller) -> bool:
    """Whether a Session that the caller writes to becomes the worktree's current one."""
    return caller.access == "local"


def owns_worktree(caller: Caller) -> bool:
    """Whether the caller owns the worktree's unsaved edits and drafts, and may allow commands to run on its machine."""
    return caller.access not in ("teammate", "guest")


def require_person(caller: Caller, commands: str = "`forge approve` or `forge reject -m TEXT`") -> None:
    if caller.agent:
        raise ForgeError("needs-person", "An agent cannot approve or reject.", f"Ask a person to run {commands}.")


def require_gate_approver(caller: Caller) -> None:
    require_person(caller)
    if not owns_worktree(caller):
        message = "Only the owner of this machine may approve a gate command, since it runs there."
        raise ForgeError("forbidden", message, "Ask them to approve it. It is needed once for each command.")


def require_node_edit(caller: Caller, project: Project, names: Sequence[str], text: str | None, fields: bool) -> None:
    """An MCP caller may only propose. Editing a Decision could accept it, and any node's fields could supersede one."""
    if caller.access != "mcp":
        return
    from forge.formats.markdown.document import Document
    from forge.queries.node_lookup import node_to_write
    from forge.text.file import TextFile

    if fields:
        raise ForgeError("forbidden", "A coding agent cannot set a status, field or link.", "Leave them out.")
    if text and Document(TextFile(text)).header.fields:
        hint = "Send the markdown below the frontmatter; the node keeps the fields it has."
        raise ForgeError("forbidden", "The text starts with frontmatter, which an agent cannot write.", hint)
    for path in (node_to_write(project, name) for name in names):
        if project.folders.type_of(path) == DECISION:
            hint = "Propose a new one with `decide`, naming any that it should replace in `supersedes`."
            raise ForgeError("forbidden", f"{path} is a Decision, which an agent cannot write directly.", hint)


def require_record_files(caller: Caller, project: Project, paths: Sequence[str]) -> None:
    """An ADR that Forge only found is not part of the record that tokens give access to."""
    for path in () if owns_worktree(caller) else paths:
        if not project.is_registered(path) and project.is_node(path):
            hint = "Ask the owner to register its folder with `forge import adr`."
            raise ForgeError("forbidden", f"Only the owner may change {path}.", hint)
