"""Find where a record lists its options: under headings of their own, or after a sentence that introduces them."""

import re
from collections.abc import Iterator
from itertools import takewhile

from forge.formats.adr.parts.blocks import Block, blocks_of
from forge.formats.adr.parts.inline import plain
from forge.formats.adr.parts.labels import role_of
from forge.formats.adr.parts.record import Record
from forge.formats.adr.reading.matching import OPTION_WORD, best_match, number_in, same_name
from forge.formats.adr.reading.options import (
    LISTING,
    Option,
    headed_option,
    introduces_options,
    options_in,
    options_inline,
    options_of,
)

MAX_COMPARED = 100  # with more options than this, only exact names are matched
_MAX_OPTIONS = 1000
_HINT = (
    r"option|alternati|candidate|approach|solution|strateg|choice|ways|reject|consider|evaluat|拒[绝絕]|"
    r"候[选選補]|方案|[备備][选選]|[选選][项項択]|否[决決]|案|opci|opç|вариант|альтернатив|대안"
)
_NAME_FIRST = r"[A-Z`]\S*+(?: [A-Z]\S*+){0,3}(?: \(| [-–—] |,? because)"
_WHY_NOT = r"(?i)(?:why not(?: use| just)? |[为為]什[么麼]不(?:[采採使]?用|[选選][择擇]?) ?)(?=\S)"


def listed_options(record: Record) -> list[Option]:
    options: list[Option] = []
    # Some teams list every option as an alternative, including the chosen one, and give the reasons elsewhere.
    reasons_elsewhere = bool(record.sections("rejection_reason"))
    for role, found in list(_under_headings(record)) or _after_introductions(record):
        if len(options) > _MAX_OPTIONS:
            break
        earlier = list(options)
        # If all but one are marked as rejected, that one was not.
        unmarked = [option for option in found if option.taken is not False]
        spared = unmarked[0] if len(unmarked) == 1 and len(found) > 3 else None
        for option in (option for option in found[:_MAX_OPTIONS] if option.name):
            if role == "rejected" and option.taken is None:
                option.taken = False
            is_explained = bool(option.reason) or not reasons_elsewhere
            option.presumed_rejected = role == "alternatives" and is_explained and option is not spared
            if known := lookup(option.name, earlier, loosely=role == "comparison"):
                known.reason, known.merits = option.reason or known.reason, option.merits or known.merits
                known.taken = known.taken if option.taken is None else option.taken
            elif role != "comparison" or len(found) > len(earlier):
                options.append(option)
    return options


def lookup(name: str, options: list[Option], loosely: bool = True) -> Option | None:
    """The option that `name` refers to, by its words or its number. None if that is ambiguous."""
    if exact := next((option for option in reversed(options) if option.name == name), None):
        return exact
    if len(options) > MAX_COMPARED:
        return None
    names = [option.name for option in options]
    if (index := same_name(name, names)) is not None:
        return options[index]
    number = number_in(name)
    numbered = [option for option in options if number and option.number == number]
    if len(numbered) == 1:
        return numbered[0]
    index = best_match(name, names) if loosely else None
    return None if index is None else options[index]


def _under_headings(record: Record) -> Iterator[tuple[str, list[Option]]]:
    end = 0
    for role, section in record.parts:
        if section.start < end:
            continue
        title = section.title[:300]
        if why_not := re.match(_WHY_NOT, title):
            role, name = "rejected", title[why_not.end() :].rstrip("?？")
        elif re.match(rf"(?i){OPTION_WORD} ?(?:[A-H]|\d)\b[*:：. –—-]+\S", title):
            role, name = "options", title
        elif role in LISTING:
            named = re.match(r"(?i)(?:rejected(?: option| alternative)?|alternative(?: considered)?): (.+)", title)
            name = named[1] if named else ""
        else:
            continue
        end = section.end
        blocks = blocks_of(record.lines[section.body : end])
        describes_rejection = role in ("alternatives", "rejected")
        if (
            found := [headed_option(name, blocks, describes_rejection)]
            if name
            else options_in(blocks, describes_rejection)
        ):
            yield role or "", found


def _after_introductions(record: Record) -> Iterator[tuple[str, list[Option]]]:
    """Lists after `Alternatives considered:` or `We discussed three options:`, in the head, context or decision."""
    spans = [(record.start, record.head_end, False)]
    for role, section in record.parts:
        if role in ("context", "decision", "proposal", "reason") and section.start >= spans[-1][1]:
            spans.append((section.body, section.end, role == "context"))
    for start, end, is_context in spans:
        if not re.search(_HINT, "\n".join(record.lines[start:end]).lower()):
            continue
        blocks = blocks_of(record.lines[start:end])[:_MAX_OPTIONS]
        roles = [block.labelled()[0] for block in blocks]
        for index, block in enumerate(blocks):
            role, rest = _introduction(block)
            if role == "alternatives" and (is_context or "decision" in roles[index:]):
                role = "options"  # before the decision, the winner is usually one of them
            if role and rest:
                yield role, options_inline(rest)
            elif role:
                yield role, options_of(_list_after(block, blocks[index + 1 :]), role != "options", introduced=True)


def _introduction(block: Block) -> tuple[str | None, str]:
    """The role of the list that `block` introduces, and the list itself if it is on the same line."""
    if block.kind not in ("paragraph", "item") or not re.search(_HINT, block.text[:2000].lower()):
        return None, ""
    role, rest = block.labelled()
    if role in LISTING:
        # A bare `Rejected:` is more often followed by the reason than by a name.
        is_verdict = rest and re.match(r"(?i)\W*rejected\W*[:：]", block.text) and not re.match(_NAME_FIRST, rest)
        return (None, "") if is_verdict else (role, rest)
    last = re.search(r"[.。] ?([^.。:：]{2,30})[:：] ?([^:：]*+)$", block.text[-600:])
    if last and (role := role_of(last[1])) in LISTING:
        return role, last[2]
    return ("options" if block.kind == "paragraph" and introduces_options(plain(block.text[-600:])) else None), ""


def _list_after(introduction: Block, blocks: list[Block]) -> list[Block]:
    if introduction.kind == "item":
        return list(takewhile(lambda block: block.indent > introduction.indent, blocks))
    return list(takewhile(lambda b: b.kind in ("item", "row") or (b.kind == "paragraph" and b.indent), blocks))
