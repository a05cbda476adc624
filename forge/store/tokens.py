"""Teammates' tokens, kept as hashes in the Git directory.

A token is hashed once to give its proof, which is what a browser's cookie holds, and again to give what is stored.
So the store gives away no cookie, and a cookie no token.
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


def holder_of(repo: Repo, proof: str) -> Teammate | None:
    """Read afresh each time, so that a revocation counts from the next request."""
    return _load(repo).get(proof_of(proof))


def list_tokens(repo: Repo) -> TokenList:
    return TokenList(list(_load(repo).values()))


def add_token(repo: Repo, listener: Listener, name: str) -> IssuedToken:
    name = one_line(name)
    if not name or len(name) > _NAME_LENGTH or not name.isprintable():
        message = f"A teammate's name is 1 to {_NAME_LENGTH} printable characters."
        raise ForgeError("bad-name", message, "Give the name that their turns should carry.")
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
        if key is None:  # the name is not repeated: it may be a pasted token
            raise ForgeError("no-such-token", "No teammate of that name has a token.", "`forge token list` names them.")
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
