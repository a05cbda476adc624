"""Proposals, questions to agents, and cards. A request that calls an agent returns when the agent has replied."""

from typing import Annotated, Any

from fastapi import Query
from pydantic import Field

import forge
from forge.web.access import Reader, Writer
from forge.web.api.operations import Authored, InSession, NodeField, Operations

router = Operations(tags=["Capture"])


class Distilling(InSession):
    no_model: bool = False


class Asking(InSession):
    text: str
    to: str = "architect"


class Settling(Authored):
    refs: list[NodeField]
    message: str | None = None
    session: str | None = Field(None, description="By default the Session of the first proposal.")


class Accepting(Settling):
    node: NodeField | None = None
    section: str | None = None
    text: str | None = Field(None, description="Written in place of the text that the proposal holds.")
    base: str | None = Field(None, description="The node's revision that `text` was written on.")
    supersedes: list[NodeField] = Field([])
    anyway: bool = False


class Enriching(Authored):
    paths: list[str] = Field([])
    limit: int | None = Field(None, ge=1)
    dry_run: bool = False


class Cards(Authored):
    cards: list[dict[str, Any]]


class Judging(Authored):
    text: str | None = None
    base: str | None = None
    staged: bool = False


@router.get("/inbox")
def inbox(workspace: Reader) -> forge.Inbox:
    """What waits for a person."""
    return workspace.inbox()


@router.post("/distill")
def distill(writer: Writer, body: Distilling) -> forge.Distilled:
    return body.workspace(writer).distill(use_model=not body.no_model)


@router.post("/ask")
def ask(writer: Writer, body: Asking) -> forge.Asked:
    return body.workspace(writer).ask(body.text, to=body.to)


@router.post("/proposal/accept")
def accept_proposals(writer: Writer, body: Accepting) -> forge.Recorded:
    options = body.model_dump(exclude={"actor", "agent", "session", "refs"})
    return body.workspace(writer).in_session(body.session).accept_proposals(body.refs, **options)


@router.post("/proposal/reject")
def reject_proposals(writer: Writer, body: Settling) -> forge.Recorded:
    return body.workspace(writer).in_session(body.session).reject_proposals(body.refs, message=body.message)


@router.post("/guard/judge")
def judge(writer: Writer, body: Judging) -> forge.Guarded:
    """Like `/guard`, but an agent judges the related decisions. Nothing is written."""
    return body.workspace(writer).guard(body.text, base=body.base, staged=body.staged, judge=True)


@router.post("/enrich")
def enrich(writer: Writer, body: Enriching) -> forge.Enriched:
    """Have the scribe agent write the missing cards. For the owner only."""
    return body.workspace(writer).enrich(body.paths, limit=body.limit, dry_run=body.dry_run)


@router.get("/cards/request")
def card_request(workspace: Reader, path: Annotated[list[str], Query(default_factory=list)]) -> forge.CardRequest:
    """The prompt for the next few records that need a card."""
    return workspace.card_request(path)


@router.post("/cards")
def write_cards(writer: Writer, body: Cards) -> forge.Enriched:
    return body.workspace(writer).write_cards(body.cards)
