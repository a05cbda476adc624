"""Have an agent write the cards that are missing or outdated. Each batch is committed, so a stopped run resumes."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from forge.actions.cards import Enriched, needing_cards, write_cards
from forge.actions.client import Client
from forge.actions.imports.adr import Skipped
from forge.agents import AgentFailure, agent_for
from forge.agents.interface import BadReply
from forge.config import personal_settings
from forge.formats.cards import read_card
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.queries.arguments import at_least_one
from forge.queries.node_lookup import file_or_code_path
from forge.scribe.calls import SCRIBE, Spending, call, in_budget, name_of, scribe_prompt
from forge.scribe.json_replies import last_object
from forge.text.display import counted, one_line, tokens

_BATCH_RECORDS = 8
_BATCH_TOKENS = 16_000
_RECORD_TOKENS = 6000  # a longer record is cut in the prompt
_MAX_FOLDERS = 100


@dataclass(frozen=True)
class CardRequest:
    records: list[str]
    pending: int  # all records that need a card, these included
    prompt: str  # empty if there are none


class _Record(NamedTuple):
    path: str
    text: str
    hash: str


def card_request(project: Project, names: Sequence[str]) -> CardRequest:
    """The next batch, for an agent that writes cards itself."""
    records = _wanted(project, names, None)
    batch = next(_batches(records), [])
    return CardRequest([record.path for record in batch], len(records), _prompt(project, batch) if batch else "")


def enrich(client: Client, names: Sequence[str], limit: int | None, dry_run: bool) -> Enriched:
    def plan(project: Project) -> tuple[list[tuple[list[_Record], str]], int]:
        batches = _batches(_wanted(project, names, limit))
        return [(batch, _prompt(project, batch)) for batch in batches], len(needing_cards(project))

    batches, pending = client.read(plan)
    if not batches:
        return Enriched([], [], pending)
    agent = None if dry_run else agent_for(SCRIBE, personal_settings())
    count, size = sum(len(batch) for batch, _ in batches), sum(tokens(prompt) for _, prompt in batches)
    client.listener.notice(
        f"{'This would send' if dry_run else 'Sending'} {counted(count, 'record')} and the repository's folder "
        f"names to {name_of(agent) if agent else 'your scribe agent'}: at most about {size:,} tokens. "
        "Secrets are masked."
    )
    if agent is None:
        return Enriched([], [], pending)
    written: list[str] = []
    skipped: list[Skipped] = []
    spending = Spending()
    for batch, prompt in client.listener.track("Writing cards", batches):
        hashes = {record.path: record.hash for record in batch}
        try:
            answer = call(agent, prompt, partial(_read_cards, hashes))
        except AgentFailure as failure:
            if not written:
                raise
            spending.add(failure.usage)
            return Enriched(written, skipped, pending, spending.tokens, f"{failure.message} {failure.hint}")
        spending.add(answer.usage)
        done = client.write("enrich", partial(write_cards, cards=answer.value, hashes=hashes))
        missing = hashes.keys() - {card["path"] for card in answer.value}
        written += done.written
        skipped += [*done.skipped, *(Skipped(path, "the agent wrote no card for it") for path in sorted(missing))]
        pending = done.pending
    return Enriched(written, skipped, pending, spending.tokens)


def _wanted(project: Project, names: Sequence[str], limit: int | None) -> list[_Record]:
    places = {file_or_code_path(project, name): name for name in names}
    for place, name in places.items():
        if not any(_is_in(node.path, place) for node in project.nodes.all("Decision")):
            raise ForgeError(
                "no-such-node", f"“{name}” holds no decision.", "`forge node list --type Decision` lists them."
            )
    nodes = [node for node in needing_cards(project) if not places or any(_is_in(node.path, p) for p in places)]
    nodes = nodes if limit is None else nodes[: at_least_one("limit", limit)]
    return [_Record(node.path, project.readable_text(node.path).text, node.substance) for node in nodes]


def _is_in(path: str, place: str) -> bool:
    return not place or path == place or path.startswith((f"{place}/", f"{place}#"))


def _batches(records: list[_Record]) -> Iterator[list[_Record]]:
    return in_budget(records, lambda record: min(tokens(record.text), _RECORD_TOKENS), _BATCH_TOKENS, _BATCH_RECORDS)


def _prompt(project: Project, batch: list[_Record]) -> str:
    tracked = project.files.tracked() if project.shows_sources else []
    code = (path for path in tracked if not path.endswith(".md") and not path.startswith("."))
    folders = {"/".join(posixpath.dirname(path).split("/")[:3]) for path in code} - {""}
    shallowest = sorted(folders, key=lambda folder: (folder.count("/"), folder))[:_MAX_FOLDERS]
    return scribe_prompt(project, "cards", records=batch, folders=sorted(shallowest))


def _read_cards(asked: dict[str, str], reply: str) -> list[dict[str, Any]]:
    """Cards for records that were not asked about are left out."""
    root = last_object(reply, "cards")
    as_shown = {one_line(path): path for path in asked}
    cards = [
        item.values | {"path": path} for item in root.objects("cards") if (path := as_shown.get(item.line("path")))
    ]
    root.finish()
    try:
        for values in cards:
            read_card(values)
    except ValueError as error:
        raise BadReply(f"In the JSON, {error}.") from None
    if not cards:
        raise BadReply(f"There is no card with one of these paths: {', '.join(asked)}.")
    return cards
