"""Operations that turn talk into proposals, settle them, write cards, and serve coding agents."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from forge.workspace.base import WorkspaceBase, as_sequence

# `forge` exports these names, and imports each on first use.
EXPORTS = {
    "actions.cards": "Enriched",
    "hooks.connect": "Connected",
    "queries.inbox": "Inbox InboxItem ProposedChange",
    "queries.proposals": "Quote",
    "scribe.answers": "Asked",
    "scribe.distill": "Distilled",
    "scribe.drafts": "Proposed",
    "scribe.enrich": "CardRequest",
}

if TYPE_CHECKING:
    from forge.actions.cards import Enriched as Enriched
    from forge.actions.recording.turns import Recorded
    from forge.hooks.connect import Connected as Connected
    from forge.queries.inbox import Inbox as Inbox
    from forge.queries.inbox import InboxItem as InboxItem
    from forge.queries.inbox import ProposedChange as ProposedChange
    from forge.queries.proposals import Quote as Quote
    from forge.scribe.answers import Asked as Asked
    from forge.scribe.distill import Distilled as Distilled
    from forge.scribe.drafts import Proposed as Proposed
    from forge.scribe.enrich import CardRequest as CardRequest


class CaptureOperations(WorkspaceBase):
    def distill(self, session: str | None = None, *, use_model: bool = True) -> Distilled:
        """Propose what the talk decided. With no agent, or without `use_model`, only marked decisions are found."""
        from forge.scribe.distill import distill

        return distill(
            self._for_session(session)._authorize("distill" if use_model else "distill --no-model"), use_model
        )

    def ask(self, question: str, *, to: str = "architect") -> Asked:
        """Record the question, and the reply of the agent with the role `to`."""
        from forge.scribe.answers import ask_agent

        return ask_agent(self._authorize("ask"), question, to)

    def inbox(self) -> Inbox:
        from forge.queries.inbox import inbox
        from forge.relay.run_lookup import waiting_runs

        return self._read(lambda project: inbox(project, waiting_runs(project)))

    def accept_proposals(
        self,
        proposals: Sequence[str],
        *,
        message: str | None = None,
        node: str | None = None,
        section: str | None = None,
        text: str | None = None,
        base: str | None = None,
        supersedes: Sequence[str] = (),
        anyway: bool = False,
    ) -> Recorded:
        """`text` replaces the text that one proposed decision holds for `node`. A conflict raises `contradiction`."""
        from forge.actions.decisions.held_text import Amendment
        from forge.actions.decisions.proposals import accept

        amendment = Amendment(node, section, text, tuple(as_sequence(supersedes)), base)
        names = as_sequence(proposals)
        return self._write("proposal accept", lambda r: accept(r, names, message, amendment, anyway), text or "")

    def reject_proposals(self, proposals: Sequence[str], *, message: str | None = None) -> Recorded:
        from forge.actions.decisions.proposals import reject

        return self._write("proposal reject", lambda r: reject(r, as_sequence(proposals), message), message or "")

    def enrich(self, paths: Sequence[str] = (), *, limit: int | None = None, dry_run: bool = False) -> Enriched:
        """Have the `scribe` agent write the missing and outdated cards of these records or folders, or of all."""
        from forge.scribe.enrich import enrich

        return enrich(self._authorize("enrich"), as_sequence(paths), limit, dry_run)

    def card_request(self, paths: Sequence[str] = ()) -> CardRequest:
        """The prompt for the next few records that need a card. Pass the cards to `write_cards`."""
        from forge.scribe.enrich import card_request

        return self._read(lambda project: card_request(project, as_sequence(paths)))

    def write_cards(self, cards: str | Iterable[Mapping[str, Any]]) -> Enriched:
        """Check and commit cards that were written elsewhere. A string holds them as JSON Lines."""
        from forge.actions.cards import cards_in, write_cards

        given = cards_in(cards) if isinstance(cards, str) else list(cards)
        return self._write("enrich --from", lambda r: write_cards(r, given))

    def connect(self, agent: str, *, dry_run: bool = False, remove: bool = False) -> Connected:
        """Set up the MCP server, hooks and instructions for `claude`, `codex`, `cursor` or `gemini`."""
        from forge.hooks.clients import coding_agent
        from forge.hooks.connect import connect

        return connect(self._authorize("connect").repo, coding_agent(agent), dry_run, remove)

    def hook(self, agent: str, event: Mapping[str, Any]) -> dict[str, Any] | None:
        """The reply to one hook event, in that agent's format. None means that there is nothing to say."""
        from forge.hooks.clients import coding_agent
        from forge.hooks.events import answer

        return answer(self._authorize("hook"), coding_agent(agent), event)
