"""Operations on teammates' tokens for the server."""

from __future__ import annotations

from typing import TYPE_CHECKING

from forge.workspace.base import WorkspaceBase

# `forge` exports these names, and imports each on first use.
EXPORTS = {
    "store.tokens": "IssuedToken Teammate TokenList",
}

if TYPE_CHECKING:
    from forge.store.tokens import IssuedToken as IssuedToken
    from forge.store.tokens import Teammate as Teammate
    from forge.store.tokens import TokenList as TokenList


class TokenOperations(WorkspaceBase):
    def add_token(self, name: str, *, email: str | None = None) -> IssuedToken:
        """`email` goes on the Git commits of their turns."""
        from forge.store.tokens import add_token

        return add_token(self._authorize("token add").repo, name, email)

    def tokens(self) -> TokenList:
        from forge.store.tokens import list_tokens

        return list_tokens(self._authorize("token list").repo)

    def revoke_token(self, name: str) -> Teammate:
        from forge.store.tokens import revoke_token

        return revoke_token(self._authorize("token revoke").repo, name)
