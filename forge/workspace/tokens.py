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
    def add_token(self, name: str) -> IssuedToken:
        from forge.store.tokens import add_token

        client = self._authorize("token add")
        return add_token(client.repo, client.listener.for_new_operation(), name)

    def tokens(self) -> TokenList:
        from forge.store.tokens import list_tokens

        return list_tokens(self._authorize("token list").repo)

    def revoke_token(self, name: str) -> Teammate:
        from forge.store.tokens import revoke_token

        client = self._authorize("token revoke")
        return revoke_token(client.repo, client.listener.for_new_operation(), name)
