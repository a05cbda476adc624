"""Teammates' tokens, kept as hashes in the Git directory.

A token is hashed once to get its proof, which goes in the browser's cookie, and again to get the stored value.
So a cookie cannot be derived from the stored value, and a token cannot be derived from a cookie.
"""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime

from forge.model.errors import ForgeError
from forge.model.listener import Listener
from forge.store.lock import write_lock
from forge.store.repo import Repo
from forge.store.state import load_state, save_state
from forge.text.display import one_line
from forge.text.names import fold

_STATE = "tokens"
_NAME_LENGTH = 100


@dataclass(frozen=True)
class Teammate:
    name: str
    created: str


@dataclass(frozen=True)
class IssuedToken(Teammate):
    token: str


@dataclass(frozen=True)
class TokenList:
    tokens: list[Teammate]


def new_token() -> str:
    return f"forge_{secrets.token_hex(24)}"


def proof_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def find_teammate(repo: Repo, proof: str) -> Teammate | None:
    """Reads the file on every call, so that a revocation takes effect on the next request."""
    return _load(repo).get(proof_of(proof))


def list_tokens(repo: Repo) -> TokenList:
    return TokenList(list(_load(repo).values()))


def add_token(repo: Repo, listener: Listener, name: str) -> IssuedToken:
    name = one_line(name)
    if not name or len(name) > _NAME_LENGTH or not name.isprintable():
        message = f"A teammate's name must be 1 to {_NAME_LENGTH} printable characters."
        raise ForgeError("bad-name", message, "Give the name to record on their turns.")
    token, teammate = new_token(), Teammate(name, datetime.now().astimezone().isoformat(timespec="seconds"))
    with write_lock(repo, "forge token add", listener):
        known = _load(repo)
        if _key_of(known, name):
            hint = "To replace it, revoke it first with `forge token revoke NAME`."
            raise ForgeError("already-exists", f"{name} has a token already.", hint)
        _save(repo, known | {proof_of(proof_of(token)): teammate})
    return IssuedToken(teammate.name, teammate.created, token)


def revoke_token(repo: Repo, listener: Listener, name: str) -> Teammate:
    with write_lock(repo, "forge token revoke", listener):
        known = _load(repo)
        key = _key_of(known, one_line(name))
        if key is None:  # do not echo the name: it may be a pasted token
            raise ForgeError("no-such-token", "No teammate of that name has a token.", "See `forge token list`.")
        teammate = known.pop(key)
        _save(repo, known)
    return teammate


def _key_of(known: dict[str, Teammate], name: str) -> str | None:
    return next((key for key, teammate in known.items() if fold(teammate.name) == fold(name)), None)


def _load(repo: Repo) -> dict[str, Teammate]:
    return {
        key: Teammate(entry["name"], str(entry.get("created")))
        for key, entry in load_state(repo, _STATE).items()
        if isinstance(entry, dict) and isinstance(entry.get("name"), str)
    }


def _save(repo: Repo, known: dict[str, Teammate]) -> None:
    save_state(repo, _STATE, {key: vars(teammate) for key, teammate in known.items()})
