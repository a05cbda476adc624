"""Find a record's rejected options. An option that might be the chosen one is left out."""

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
_MAX_OPTIONS = 1000
_MAX_COMPARED = 100  # with more options than this, only exact names are matched


def resolve_options(record: Record, choice: Choice, title: str) -> tuple[Choice, tuple[RejectedOption, ...]]:
    """The choice, with missing details filled in from the list of options, and the rejected options."""
    options = _collect_options(record)
    statement = plain(" ".join(block.text for block in decision_blocks(record)[:2])[:600]) if options else ""
    claims = [re.split(_CLAIM_END, text)[0] for text in (statement, title)]
    chosen = _chosen(options, choice.subject, claims)
    rejections = [
        RejectedOption(option.name, option.reason)
        for option in options
        if option is not chosen and fold(option.name) != fold(choice.chose or "")
        if _is_rejected(option, bool(chosen), claims)
    ]
    rejections += [rejected for rejected in choice.neglected if not _lookup(rejected.option, options)]
    if chosen and not choice.subject:
        choice = replace(choice, chose=chosen.name)
    if chosen and chosen.merits and (not choice.because or "(see below)" in choice.because):
        choice = replace(choice, because=f"{choice.because or ''} {chosen.merits}".strip())
    return choice, tuple(rejections)


def _is_rejected(option: Option, another_chosen: bool, claims: list[str]) -> bool:
    if option.taken is not None or another_chosen:
        return not option.taken
    return option.presumed_rejected and not any(_has_words(claim, _core_words(option.name)) for claim in claims)


def _collect_options(record: Record) -> list[Option]:
    options: list[Option] = []
    # Some teams list every option as an alternative, including the chosen one, and give the reasons elsewhere.
    reasons_elsewhere = bool(record.sections("rejection_reason"))
    end = 0
    for role, section in record.parts:
        if role not in ("options", "alternatives", "rejected", "comparison") or section.start < end:
            continue
        if len(options) > _MAX_OPTIONS:
            break
        end = section.end
        earlier = list(options)
        found = options_in(record, section, role in ("alternatives", "rejected"))[:_MAX_OPTIONS]
        for option in (option for option in found if option.name):
            if role == "rejected" and option.taken is None:
                option.taken = False
            option.presumed_rejected = role == "alternatives" and (bool(option.reason) or not reasons_elsewhere)
            if known := _lookup(option.name, earlier, loosely=role == "comparison"):
                known.reason, known.merits = option.reason or known.reason, option.merits or known.merits
                known.taken = known.taken if option.taken is None else option.taken
            elif role != "comparison" or len(found) > len(earlier):
                options.append(option)
    return options or _rejected_in_decision(record)


def _rejected_in_decision(record: Record) -> list[Option]:
    """The options listed under a label such as `Rejected alternatives:`, for records with no such heading."""
    blocks = decision_blocks(record)
    for index, block in enumerate(blocks):
        role, rest = block.labelled()
        if role in ("rejected", "alternatives") and not rest:
            items = blocks[index + 1 :]
            end = next((i for i, item in enumerate(items) if item.kind not in ("item", "row")), len(items))
            return [Option(o.name, o.reason, bool(o.taken)) for o in options_of(items[:end], True) if o.name]
    return []


def _chosen(options: list[Option], subject: str | None, claims: list[str]) -> Option | None:
    """`claims` are the decision's first sentence and the title, cut before words such as "not" or "instead"."""
    undecided = [option for option in options if option.taken is None]
    sure = [option for option in options if option.name == subject and option.taken is not False]
    if sure := sure or [option for option in options if option.taken]:
        return sure[0]
    candidates = [option for option in undecided if not option.presumed_rejected]
    if subject and (named := _lookup(subject, undecided, loosely=False) or _lookup(subject, candidates)):
        return named
    for claim in claims:
        number = _number(claim)
        numbered = [option for option in undecided if number and _number(option.name) == number]
        found = numbered or [option for option in candidates if _has_words(claim, _core_words(option.name))]
        if len(found) == 1:
            return found[0]
    return None


def _lookup(name: str, options: list[Option], loosely: bool = True) -> Option | None:
    """The option that `name` refers to, matched by its words, its number or most of its words. None if ambiguous."""
    if exact := next((option for option in reversed(options) if option.name == name), None):
        return exact
    if len(options) > _MAX_COMPARED:
        return None
    core, number = _core_words(name), _number(name)
    tests = [
        lambda option: bool(core) and _core_words(option.name) == core,
        lambda option: bool(number) and _number(option.name) == number,
        lambda option: loosely and (_has_words(option.name, core) or _has_words(name, _core_words(option.name))),
        lambda option: loosely and _overlap(core, _core_words(option.name)) >= 0.6,
    ]
    for test in tests:
        if len(found := list(filter(test, options))) == 1:
            return found[0]
    return None


def _number(name: str) -> str | None:
    found = re.search(_NUMBER, name[:200])
    return fold(found[1] or found[2]) if found else None


def _core_words(name: str) -> str:
    """A name's words, without its number or any text in parentheses."""
    return words_of(re.sub(rf"{_NUMBER}|[(（][^()（）]*+[)）]", " ", name[:300]))


def _has_words(text: str, words: str) -> bool:
    return bool(words and re.search(rf"(?<![a-z\d]){re.escape(words)}(?![a-z\d])", words_of(text[:600])))


def _overlap(one: str, other: str) -> float:
    first, second = (set(re.findall(r"[a-z\d]+|\w", words)) for words in (one, other))
    return len(first & second) / max(len(first | second), 1)
