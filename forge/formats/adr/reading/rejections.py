"""Which of a record's options lost. An option that may be the chosen one is left out."""

import re
from dataclasses import replace

from forge.formats.adr.parts.inline import plain, words_of
from forge.formats.adr.parts.record import Record
from forge.formats.adr.reading.choice import Choice, decision_blocks
from forge.formats.adr.reading.options import Option, options_in, options_of
from forge.model.node import RejectedOption
from forge.text.names import fold

_NUMBER = (
    r"(?i)(?:(?:option|alternative|solution|方案|选项|選項|選択肢|案)\s?#?([a-z]|\d{1,2}"
    r"|[一二三四五])(?![a-z\d])|^([a-z]|\d{1,2})[.):：])"
)
_CLAIM_END = (
    r"(?i)\. |。|\b(?:not|instead|rather|over|than|from|vs|or|replac\w+|reject\w*|drop|remove|against)\b"
    r"|而非|不|ではなく|取代|替代|放[弃棄]"
)
_MOST_OPTIONS = 1000
_MOST_COMPARED = 100  # options beyond this are matched by exact name only


def weigh(record: Record, choice: Choice, title: str) -> tuple[Choice, tuple[RejectedOption, ...]]:
    """The choice, completed from the list of options, and the rejected ones."""
    options = _gathered(record)
    statement = plain(" ".join(block.text for block in decision_blocks(record)[:2])[:600]) if options else ""
    claims = [re.split(_CLAIM_END, text)[0] for text in (statement, title)]
    chosen = _chosen(options, choice.subject, claims)
    lost = [
        RejectedOption(option.name, option.reason)
        for option in options
        if option is not chosen and fold(option.name) != fold(choice.chose or "")
        if _has_lost(option, bool(chosen), claims)
    ]
    lost += [rejected for rejected in choice.neglected if not _same(rejected.option, options)]
    if chosen and not choice.subject:
        choice = replace(choice, chose=chosen.name)
    if chosen and chosen.merits and (not choice.because or "(see below)" in choice.because):
        choice = replace(choice, because=f"{choice.because or ''} {chosen.merits}".strip())
    return choice, tuple(lost)


def _has_lost(option: Option, another_won: bool, claims: list[str]) -> bool:
    if option.taken is not None or another_won:
        return not option.taken
    return option.presumed_lost and not any(_holds(claim, _core(option.name)) for claim in claims)


def _gathered(record: Record) -> list[Option]:
    options: list[Option] = []
    # Some teams list every option as an alternative, the chosen one too, and argue elsewhere.
    argued_elsewhere = bool(record.sections("rejection_reason"))
    end = 0
    for role, section in record.parts:
        if role not in ("options", "alternatives", "rejected", "comparison") or section.start < end:
            continue
        if len(options) > _MOST_OPTIONS:
            break
        end = section.end
        earlier = list(options)
        found = options_in(record, section, role in ("alternatives", "rejected"))[:_MOST_OPTIONS]
        for option in (option for option in found if option.name):
            if role == "rejected" and option.taken is None:
                option.taken = False
            option.presumed_lost = role == "alternatives" and (bool(option.reason) or not argued_elsewhere)
            if known := _same(option.name, earlier, loosely=role == "comparison"):
                known.reason, known.merits = option.reason or known.reason, option.merits or known.merits
                known.taken = known.taken if option.taken is None else option.taken
            elif role != "comparison" or len(found) > len(earlier):
                options.append(option)
    return options or _refused_in_decision(record)


def _refused_in_decision(record: Record) -> list[Option]:
    """A list under a label such as `Rejected alternatives:`, where there is no such heading."""
    blocks = decision_blocks(record)
    for index, block in enumerate(blocks):
        role, rest = block.labelled()
        if role in ("rejected", "alternatives") and not rest:
            items = blocks[index + 1 :]
            end = next((i for i, item in enumerate(items) if item.kind not in ("item", "row")), len(items))
            return [Option(o.name, o.reason, bool(o.taken)) for o in options_of(items[:end], True) if o.name]
    return []


def _chosen(options: list[Option], subject: str | None, claims: list[str]) -> Option | None:
    """`claims` are the decision's first sentence and the title, up to any word that turns to the losers."""
    undecided = [option for option in options if option.taken is None]
    sure = [option for option in options if option.name == subject and option.taken is not False]
    if sure := sure or [option for option in options if option.taken]:
        return sure[0]
    candidates = [option for option in undecided if not option.presumed_lost]
    if subject and (named := _same(subject, undecided, loosely=False) or _same(subject, candidates)):
        return named
    for claim in claims:
        number = _number(claim)
        numbered = [option for option in undecided if number and _number(option.name) == number]
        found = numbered or [option for option in candidates if _holds(claim, _core(option.name))]
        if len(found) == 1:
            return found[0]
    return None


def _same(name: str, options: list[Option], loosely: bool = True) -> Option | None:
    """The one option that `name` means: by its words, its number, or most of its words."""
    if exact := next((option for option in reversed(options) if option.name == name), None):
        return exact
    if len(options) > _MOST_COMPARED:
        return None
    core, number = _core(name), _number(name)
    tests = [
        lambda option: bool(core) and _core(option.name) == core,
        lambda option: bool(number) and _number(option.name) == number,
        lambda option: loosely and (_holds(option.name, core) or _holds(name, _core(option.name))),
        lambda option: loosely and _overlap(core, _core(option.name)) >= 0.6,
    ]
    for test in tests:
        if len(found := list(filter(test, options))) == 1:
            return found[0]
    return None


def _number(name: str) -> str | None:
    found = re.search(_NUMBER, name[:200])
    return fold(found[1] or found[2]) if found else None


def _core(name: str) -> str:
    """A name's words without its number and asides."""
    return words_of(re.sub(rf"{_NUMBER}|[(（][^()（）]*+[)）]", " ", name[:300]))


def _holds(text: str, words: str) -> bool:
    return bool(words and re.search(rf"(?<![a-z\d]){re.escape(words)}(?![a-z\d])", words_of(text[:600])))


def _overlap(one: str, other: str) -> float:
    first, second = (set(re.findall(r"[a-z\d]+|\w", words)) for words in (one, other))
    return len(first & second) / max(len(first | second), 1)
