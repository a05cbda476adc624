"""Teammates' tokens, kept as hashes in the Git directory.

A token is hashed once to get its proof, which goes in the browser's cookie, and again to get the stored value.
So a cookie cannot be derived from the stored value, and a token cannot be derived from a cookie.
"""

import hashlib
import re
import secrets
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from forge.model.errors import ForgeError
from forge.store.repo import Repo
from forge.store.state import changing_shared, load_shared
from forge.text.display import one_line
from forge.text.names import fold

_STATE = "tokens"
_NAME_LENGTH = 100
_EMAIL = r"[^\s<>@]{1,100}@[^\s<>@]{1,200}"


@dataclass(frozen=True)
class Teammate:
    name: str
    created: str
    email: str | None = field(default=None, kw_only=True)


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
    return _teammates(load_shared(repo, _STATE)).get(proof_of(proof))


def list_tokens(repo: Repo) -> TokenList:
    return TokenList(list(_teammates(load_shared(repo, _STATE)).values()))


def add_token(repo: Repo, name: str, email: str | None) -> IssuedToken:
    name = one_line(name)
    if not any(map(str.isalnum, name)) or len(name) > _NAME_LENGTH or not name.isprintable():
        message = f"A teammate's name must be 1 to {_NAME_LENGTH} printable characters, with a letter or digit."
        raise ForgeError("bad-name", message, "Give the name to record on their turns.")
    if email is not None and not (re.fullmatch(_EMAIL, email := email.strip()) and email.isprintable()):
        raise ForgeError("bad-value", "That is not an email address.", "Give the one that their Git host knows.")
    token, created = new_token(), datetime.now().astimezone().isoformat(timespec="seconds")
    with changing_shared(repo, _STATE) as state:
        if _keys_of(state, name):
            hint = "To replace it, revoke it first with `forge token revoke NAME`."
            raise ForgeError("already-exists", f"{name} has a token already.", hint)
        state[proof_of(proof_of(token))] = vars(Teammate(name, created, email=email))
    return IssuedToken(name, created, token, email=email)


def revoke_token(repo: Repo, name: str) -> Teammate:
    with changing_shared(repo, _STATE) as state:
        keys = _keys_of(state, one_line(name))
        if not keys:  # do not echo the name: it may be a pasted token
            raise ForgeError("no-such-token", "No teammate of that name has a token.", "See `forge token list`.")
        return _teammates({key: state.pop(key) for key in keys})[keys[0]]


def _keys_of(state: dict[str, Any], name: str) -> list[str]:
    return [key for key, teammate in _teammates(state).items() if fold(teammate.name) == fold(name)]


def _teammates(state: dict[str, Any]) -> dict[str, Teammate]:
    return {
        key: Teammate(entry["name"], str(entry.get("created")), email=entry.get("email"))
        for key, entry in state.items()
        if isinstance(entry, dict) and isinstance(entry.get("name"), str)
    }
