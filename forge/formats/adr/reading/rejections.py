"""Decide which of a record's options won and which were rejected. An option that might have won is left out."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from forge.formats.adr.parts.blocks import blocks_of
from forge.formats.adr.parts.inline import plain
from forge.formats.adr.parts.record import Record
from forge.formats.adr.reading.choice import Choice, decision_blocks
from forge.formats.adr.reading.claims import CHOOSES, affirmed, sentences
from forge.formats.adr.reading.matching import (
    best_match,
    coverage,
    is_named_in,
    name_terms,
    number_in,
    same_name,
    terms,
)
from forge.formats.adr.reading.option_lists import MAX_COMPARED, listed_options, lookup
from forge.formats.adr.reading.options import Option
from forge.formats.adr.reading.prose import Place, may_reject, rejected_in
from forge.model.node import RejectedOption
from forge.text.names import fold

_MAX_BLOCKS = 60
_PLACES = {
    **dict.fromkeys(("context", "options", "rejection_reason"), Place.BACKGROUND),
    **dict.fromkeys(("alternatives", "rejected"), Place.ALTERNATIVES),
    "reason": Place.DETAIL,
}


def resolve_options(record: Record, choice: Choice, title: str) -> tuple[Choice, tuple[RejectedOption, ...]]:
    """The choice, with missing details filled in from the list of options, and the rejected options."""
    options = listed_options(record)
    statement = [] if choice.is_formal else _statement(record)
    claims = _claims(choice, statement, title)
    chosen = _chosen(options, choice, claims, affirmed(title))
    if chosen and not choice.is_formal and not chosen.taken and _is_turned_down(chosen, statement):
        chosen = None
    if not choice.is_formal:
        _apply_reasons_section(record, options, chosen, [*statement, choice.because or "", title])
    if chosen and _needs_name(choice, chosen, options):
        choice = replace(choice, chose=chosen.name)
    rejections = [
        RejectedOption(option.name, option.reason)
        for option in _rejected(options, chosen, claims)
        if fold(option.name) != fold(choice.chose or "")
    ]
    rejections += [rejected for rejected in choice.neglected if not lookup(rejected.option, options)]
    if chosen and chosen.merits and (not choice.because or "(see below)" in choice.because):
        choice = replace(choice, because=f"{choice.because or ''} {chosen.merits}".strip())
    if not rejections and not choice.is_formal:
        rejections = _from_prose(record, title, [choice.chose or "", *claims])
    return choice, tuple(rejections)


def _needs_name(choice: Choice, chosen: Option, options: list[Option]) -> bool:
    """Whether the choice has no name, only a number, or a name that was cut short and reads as another option."""
    if not choice.chose:
        return not choice.subject
    is_number = number_in(choice.chose) and not terms(choice.chose)
    return bool(is_number) or (not choice.is_formal and lookup(choice.chose, options) not in (None, chosen))


def _statement(record: Record) -> list[str]:
    """The decision's opening sentences."""
    blocks = [block for block in decision_blocks(record)[:8] if block.kind != "row"]
    return [sentence for block in blocks for sentence in sentences(plain(block.text[:1500]))][:12]


def _claims(choice: Choice, statement: list[str], title: str) -> list[str]:
    """The texts that may name the winner, most reliable first."""
    if choice.is_formal:
        return [choice.subject or "", affirmed(choice.subject or "")]
    choosing = next((text for text in statement if re.search(CHOOSES, text) and affirmed(text)), "")
    texts = [affirmed(text) for text in (choosing, *statement[:1])]
    return [text for text in dict.fromkeys([*texts, choice.subject or "", affirmed(title)]) if text]


def _chosen(options: list[Option], choice: Choice, claims: list[str], title: str) -> Option | None:
    possible = [option for option in options if option.taken is not False]
    if choice.is_formal and (exact := next((o for o in possible if o.name == choice.subject), None)):
        return exact
    marked = next((option for option in options if option.taken), None)
    if not possible or len(options) > MAX_COMPARED or (marked and not choice.is_formal):
        return marked
    names = [option.name for option in options]
    for claim in claims:
        # A title names the topic, and so shares words with every option.
        index = best_match(claim, names, 0.6 if choice.is_formal else 1 if claim == title else 0.75)
        named = None if index is None else options[index]
        number = number_in(claim)
        if len(numbered := [option for option in options if number and option.number == number]) == 1:
            # Numbers go stale when a list is reordered, so a name that says otherwise leaves the winner unknown.
            disagrees = named and named is not numbered[0] and coverage(numbered[0].name, claim) < 0.5
            return None if disagrees or numbered[0].taken is False else numbered[0]
        if named and named.presumed_rejected and same_name(choice.subject or claim, names) != index:
            continue
        if named:
            return None if named.taken is False else named
        if sum(coverage(name, claim) >= 0.6 for name in names) > 1:
            break  # several fit, and a less reliable claim must not pick one of them
    return marked


def _is_turned_down(option: Option, statement: list[str]) -> bool:
    """Whether the decision names the option only to turn it down, whatever the title says."""
    said = [sentence for sentence in statement if coverage(option.name, sentence) == 1]
    return bool(said) and all(coverage(option.name, affirmed(sentence)) < 0.5 for sentence in said)


def _rejected(options: list[Option], chosen: Option | None, claims: list[str]) -> list[Option]:
    if chosen:
        return [option for option in options if option is not chosen and not option.taken]
    # The winner may be among the alternatives, in other words than the decision's.
    fits = [max((coverage(option.name, claim) for claim in claims), default=0) for option in options]
    doubtful = max([0.6, *fits])
    return [
        option
        for option, fit in zip(options, fits, strict=True)
        if option.taken is False or (option.presumed_rejected and not option.taken and fit < doubtful)
    ]


def _apply_reasons_section(record: Record, options: list[Option], chosen: Option | None, texts: list[str]) -> None:
    """Mark the options that a `Why alternatives were rejected` section argues against, each with its sentence."""
    sections = record.sections("rejection_reason")
    if not sections or not 1 < len(options) <= MAX_COMPARED:
        return
    blocks = blocks_of(record.lines[sections[0].body : sections[0].end])[:_MAX_BLOCKS]
    reasons = [sentence for block in blocks for sentence in sentences(plain(block.text))][:_MAX_BLOCKS]
    decided = " ".join(affirmed(sentence) for text in texts for sentence in sentences(text))
    uses = Counter(term for option in options for term in name_terms(option.name))
    weighed = []
    for option in options:
        own = {term for term in name_terms(option.name) if uses[term] == 1}
        reason = max(reasons, key=lambda sentence: len(own & terms(sentence)), default="")
        against = len(own & terms(reason))
        weighed.append((option, reason, against, (against - len(own & terms(decided))) / max(len(own), 1)))
    # The option that is argued against least may have won, and so may the one that the decision fits best.
    mildest = min(weight for *_, weight in weighed)
    best_fit = max(coverage(option.name, decided) for option in options)
    for option, reason, against, weight in weighed:
        has_lost = (
            option is not chosen
            if chosen
            else mildest < weight >= 0 and not 0 < best_fit == coverage(option.name, decided)
        )
        if has_lost and against and option.taken is None:
            option.taken, option.reason = False, option.reason or reason


def _from_prose(record: Record, title: str, claims: list[str]) -> list[RejectedOption]:
    found: dict[frozenset[str], RejectedOption] = {}
    for text, place in _paragraphs(record, title):
        for rejected in rejected_in(plain(text), place) if may_reject(text, place) else ():
            words = terms(rejected.option)
            if not words or any(is_named_in(rejected.option, claim) for claim in claims) or len(found) > MAX_COMPARED:
                continue
            if place == Place.BACKGROUND and any(
                words <= terms(affirmed(said)) for said in _decision_sentences(record)
            ):
                continue  # rejected in the past, and taken up now
            known = next((other for other in found if other <= words or words <= other), words)
            first = found.get(known, rejected)
            found[known] = RejectedOption(first.option, first.reason or rejected.reason)
    return list(found.values())


def _decision_sentences(record: Record) -> list[str]:
    return [said for block in decision_blocks(record)[:3] for said in sentences(plain(block.labelled()[1]))]


def _paragraphs(record: Record, title: str) -> Iterator[tuple[str, Place]]:
    yield title[:600], Place.OPENING
    for index, block in enumerate(decision_blocks(record)[:_MAX_BLOCKS]):
        if block.kind in ("paragraph", "item"):
            role, text = block.labelled()
            yield text[:4000], Place.OPENING if index == 0 else _PLACES.get(role or "", Place.DETAIL)
    for role, section in record.parts[:_MAX_BLOCKS]:
        place, lines = _PLACES.get(role or ""), record.lines[section.body : section.end]
        if place is not None and may_reject(" ".join(lines), place):
            blocks = blocks_of(lines)[:_MAX_BLOCKS]
            yield from ((block.text[:4000], place) for block in blocks if block.kind in ("paragraph", "item"))
