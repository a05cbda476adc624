"""The options that a record lists, each with the reasons against it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from forge.formats.adr.parts.blocks import Block, quoted, with_list
from forge.formats.adr.parts.inline import cells_of, plain
from forge.formats.adr.parts.labels import role_of
from forge.formats.adr.reading.claims import sentences
from forge.formats.adr.reading.matching import OPTION_WORD, number_in

LISTING = ("options", "alternatives", "rejected", "comparison")  # the roles of sections that list options
_TAKEN = (
    r"chosen|selected|accepted|adopted|preferred|recommended|已?[采採][用纳納択]|已?[选選][定中用择擇]"
    r"|已接受|推[荐薦奨]"
)
_DROPPED = (
    r"rejected|not chosen|not selected|discarded|dismissed|declined|已?被?(?:否[决決]|拒[绝絕]|放[弃棄])"
    r"|[不未][采採][用纳納]|不[选選]|却下|棄却|見送り"
)
_MARK = (
    r"(?<!\\)[(（\[【](?:{0})[^()（）\[\]【】]{{0,20}}[)）\]】]"
    r"|(?:\s[-–—]|(?<!\\)[:：←]) ?[*_]{{0,2}}(?:{0})[*_.。]{{0,3}}$"
)
_VERDICT = (
    r"(?i)(?:^|(?<=[.。;；] )|(?<=[。；]))(?:(?:decision|verdict|outcome|status|result|结论|結論|判定"
    r"|判断)[*:： ]{{1,6}})?[*_✅❌ ]{{0,4}}(?:{0})(?:[*_]{{0,2}}(?:$|[.。:：,，、—–(（]| [-—–(]| because"
    r"| due| as | for | since))"
)
_AGAINST = (
    r"(?i)(?:[*_]{0,2}bad[*_]{0,2},? because:? |(?:不好|坏|壞|差|缺点|缺點)，因[为為] ?"
    r"|悪い(?:点)?[、:：] ?(?:なぜなら、?)?|(?:❌|👎|➖|`-`|\(-\)) ?)"
)
_IN_FAVOUR = (
    r"(?i)(?:[*_]{0,2}good[*_]{0,2},? because:? |好，因[为為] ?|良い点?[、:：] ?(?:なぜなら、?)?"
    r"|(?:👍|➕|`\+`|\(\+\)) ?)"
)
_MAX_REMARKS = 60
_NO_OPTION = r"(?i)(?:none|n/a|tbd|无|無|なし|…|\.\.\.)[.。]?"
_OPTION_COLUMN = r"(?i)option|alternative|approach|candidate|solution|案|[选選][项項択]|候[选選補]"
_REASON_COLUMN = r"(?i)reject|why|reason|理由|原因|为什么|為什麼|为何|為何"
# Roles of labels that describe an option and are not options themselves.
_REMARKS = (
    *("pros", "cons", "reason", "rejection_reason", "decision", "proposal", "summary", "status"),
    *("consequences", "more", "context", *LISTING),
)
_ASIDE = (
    r"(?i)\W*(?:\d+\.? )?(?:(?:comparison|evaluation|analysis|criteria)(?: \w+)?\W*$|(?:比較|对比|评估|評価).{0,2}$"
    r"|(?:step|phase|stage) \d|(?:how|where|what|when) to |(?:note|trade-?offs?|risks?|impact|cost|effort"
    r"|description|example|verdict|how it works"
    r"|implementation|next steps|open questions|chosen|selected)\W*(?:[:：]|$))"
)
_OPTIONS = r"(?:options|alternatives|candidates|approaches|solutions|strategies|choices|ways|possibilities)"
_WEIGHED = r"(?:considered|evaluated|discussed|explored|compared|looked at|weighed|identified)"
_INTRODUCES = (
    rf"(?i)\b{_WEIGHED}\b[^.:]{{0,40}}\b{_OPTIONS}\b|\b{_OPTIONS}\b[^.:]{{0,90}}\b{_WEIGHED}\b"
    rf"|\b(?:two|three|four|five|several|few|following|possible|[2-5])(?: main| viable| possible)? "
    rf"(?:options|alternatives|candidates)\b[^.:]{{0,40}}:$|\b(?:our|the) (?:options|alternatives) (?:are|were):$"
    rf"|\b{_WEIGHED}(?: the following)?:$"
    r"|(?:[两兩二三四五几幾\d] ?[个個种種]|以下|如下)"
    r"(?:候[选選]|[备備][选選]|可[选選]|方案|[选選][项項])[^，。]{0,4}[:：]$"
    r"|(?:選択肢|案)を(?:検討|比較)し"
)
# A list after one of these holds reasons, steps or requirements.
_EXPLAINS = (
    r"(?i)\b(?:reasons?|because|why|drawbacks?|downsides?|disadvantages?|advantages?|benefits?|problems?|issues?"
    r"|concerns?|limitations?|steps?|criteria|requirements?|factors|would|needs? to"
    r"|involves?|requires?|means|but|however)\b|理由|原因|缺点|问题|步骤|手順"
)
_CLAUSE = (
    r"(?i)^(?:it|this|that|they|there|we|too|no need)\b"
    r"|^(?:(?!that |which |where |when |if |so |and )\S++ ){1,6}?"
    r"(?:would|will|is|are|was|were|has|have|does|do not|cannot|can|could|must|needs|requires|lacks|\w+n['’]t)\b"
)
_NAME_END = r"(?<!\\)(?::\s|\s-{1,2}\s)|：|\s?—{1,2}\s?|\s–\s|\s→\s"


@dataclass(slots=True)
class Option:
    """`taken` is True or False only where the record says so."""

    name: str
    reason: str | None = None
    taken: bool | None = None
    merits: str | None = None
    presumed_rejected: bool = False  # listed among the alternatives
    number: str | None = None  # its own number or letter, else its place in the list


def options_in(blocks: list[Block], describes_rejection: bool) -> list[Option]:
    """Read options from sub-headings, or else from a table, a list, or paragraphs that start with bold text."""
    level = min((block.indent for block in blocks if block.kind == "heading"), default=0)
    headed = [i for i, b in enumerate(blocks) if b.kind == "heading" and b.indent == level]
    if headed and headed[0] and blocks[headed[0] - 1].kind == "paragraph" and _announces_reasons(blocks[headed[0] - 1]):
        return []
    options = [
        headed_option(first.text, rest, describes_rejection)
        for first, rest in _groups(blocks, headed)
        if not _is_aside(first.text)
    ]
    return _numbered(options) or options_of(blocks[: headed[0]] if headed else blocks, describes_rejection)


def headed_option(heading: str, body: list[Block], describes_rejection: bool) -> Option:
    name = re.sub(r"(?i)^(?:alternative|option|why not(?: use)?(?=.*\?$)):? (?!\w{1,2}\b\W)|(?<!\\)\?$", "", heading)
    return _option(name, "", body, describes_rejection)


def options_of(blocks: list[Block], describes_rejection: bool, introduced: bool = False) -> list[Option]:
    """`introduced` says that the text above the blocks announced a list of options."""
    rows = [block.text for block in blocks if block.kind == "row"]
    if rows and (from_table := list(_table_options(rows, describes_rejection))):
        return from_table
    starts = [
        index
        for index, block in enumerate(blocks)
        if block.kind == "paragraph" and re.match(r"\*\*|(?:Option|Alternative|方案|案) ?\w\b", block.text)
        if block.labelled()[0] not in _REMARKS and not re.match(_VERDICT.format(_DROPPED), block.text)
    ]
    if not starts:
        top = min((block.indent for block in blocks if block.kind == "item"), default=0)
        starts = [index for index in _option_items(blocks) if blocks[index].indent <= top]
    options = []
    for first, rest in _groups(blocks, starts):
        if first.labelled()[0] in _REMARKS or re.fullmatch(_NO_OPTION, first.text) or re.match(_ASIDE, first.text):
            continue
        name, remark = _name_and_rest(first.text)
        if (describes_rejection or introduced) and not first.text.startswith("**"):
            name, remark = _shortened(name, remark)
        if not describes_rejection or first.text.startswith("**") or not re.search(_CLAUSE, name[:200]):
            body = [block for block in rest if block.indent or first.kind != "item"]
            options.append(_option(name, remark, body, describes_rejection or introduced))
    return _numbered(options)


def options_inline(text: str) -> list[Option]:
    """Read `A (why not), B and C`, or `A: why not; B: why not`."""
    outside = re.sub(r"[(（][^()（）]*+[)）]|`[^`]*+`", lambda found: "_" * len(found[0]), text[:2000])
    is_plain_list = not re.search(rf"{_NAME_END}|[;；]|\b(?:because|but|which)\b|\. \w", outside)
    separator = r",? (?:and|or) (?=[A-Z`])|, (?:and |or )?|、" if is_plain_list else r"[;；] ?(?=[^a-z ])"
    edges = [0, *(edge for found in re.finditer(separator, outside) for edge in found.span()), len(outside)]
    items = [Block("item", text[start:end].rstrip(".。")) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    options = options_of([item for item in items if item.text], True)
    return [option for option in options if option.name.count(" ") < 8 and len(option.name) <= 60]


def introduces_options(text: str) -> bool:
    """Whether the paragraph announces a list of options."""
    said = sentences(text)[-2:]
    if not said or (said[-1].endswith((":", "：")) and re.search(_EXPLAINS, said[-1])):
        return False
    return any(re.search(_INTRODUCES, sentence) for sentence in (said[-1:] if said[-1][-1] in ":：" else said))


def _option_items(blocks: list[Block]) -> Iterator[int]:
    """The list items, except those that explain the paragraph above them."""
    explains = False
    for index, block in enumerate(blocks):
        if block.kind == "paragraph" and not block.indent:
            text = block.text[-600:]
            is_about_one = re.search(rf"(?i)\b(?:we {_WEIGHED}|alternative (?:is|was))\b ?\w", text)
            explains = bool(is_about_one and not re.search(rf"(?i){_OPTIONS}|following|these|:$", text))
            explains = explains or _announces_reasons(block)
        elif block.kind == "item" and not explains:
            yield index


def _announces_reasons(block: Block) -> bool:
    last = "".join(sentences(plain(block.text[-600:]))[-1:])
    if block.labelled()[0] in ("pros", "cons", "reason", "rejection_reason"):
        return True
    return last.endswith((":", "：")) and bool(re.search(_EXPLAINS, last)) and not re.search(rf"(?i){_OPTIONS}", last)


def _shortened(name: str, remark: str) -> tuple[str, str]:
    """Move a reason that is written as part of the name to the remark."""
    aside = re.fullmatch(r"([^()（）]{2,80}?)\s?[(（]([^()（）]{4,300})[)）][.。]?", name)
    if aside and not remark and not re.search(rf"(?i)^(?:{_TAKEN})", aside[2]):
        return aside[1], aside[2]
    link = r"(?i),? (?:(?:was|were|is) (?=rejected|ruled out|too )|(?=rejected|because ))|, (?:but|which) "
    if (found := re.search(link, name[:300])) and name.count("(", 0, found.start()) == name.count(
        ")", 0, found.start()
    ):
        return name[: found.start()], f"{name[found.end() :]}. {remark}" if remark else name[found.end() :]
    return re.sub(r"(?<![\\.])[.。]$", "", name), remark


def _numbered(options: list[Option]) -> list[Option]:
    if not any(option.number for option in options):
        for place, option in enumerate(options, 1):
            option.number = str(place)
    return options


def _is_aside(heading: str) -> bool:
    names_one = re.match(r"(?i)(?:alternative|option|rejected): \S", heading)
    return not names_one and (role_of(heading) in _REMARKS or bool(re.match(_ASIDE, heading)))


def _groups(blocks: list[Block], starts: list[int]) -> Iterator[tuple[Block, list[Block]]]:
    for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False):
        yield blocks[start], blocks[start + 1 : end]


def _name_and_rest(text: str) -> tuple[str, str]:
    numbered = re.match(rf"(?i)\**{OPTION_WORD} ?\w{{1,2}}\**(?:[:：.]| [-–—])\** ?", text)
    bold = re.match(r"\*\*((?:[^*\\]|\\.)++)\*\*(\s?[(（][^()（）]{0,80}[)）])?", text)
    if bold and not (numbered and numbered.end() >= bold.end()):
        rest = text[bold.end() :]
        if not rest or re.match(r"\s?[-–—:：.。→]|\s[A-Z]", rest) or bold[1].endswith((".", ":", "：", "。")):
            name = re.sub(r"(?<!\\)[.:：。]$", "", bold[1])
            return name + (bold[2] or ""), re.sub(r"^\s?[-–—:：.。→]{0,2}\s?", "", rest)
    skipped = numbered.end() if numbered else 0
    # Marks inside links, code and brackets do not end the name.
    for found in re.finditer(
        rf"\[[^\[\]]*+\]|`[^`]*+`|[(（][^()（）]*+[)）]|(?P<end>{_NAME_END}|(?<=\w[\w`])\. (?=[A-Z])|。(?=.))",
        text[skipped:],
    ):
        if found["end"]:
            return text[: skipped + found.start()], text[skipped + found.end() :]
    return text, ""


def _option(name: str, rest: str, body: list[Block], describes_rejection: bool) -> Option:
    blocks = [Block("paragraph", rest)] * bool(rest) + body[:_MAX_REMARKS]
    taken = None
    for verdict, words, signs in ((True, _TAKEN, "✅✔✓⭐"), (False, _DROPPED, "❌✗✘")):
        name, marks = re.subn(rf"(?i){_MARK.format(words)}|[{signs}]\ufe0f?", "", name)
        if marks or any(re.search(_VERDICT.format(words), block.text[:600]) for block in blocks):
            taken = verdict if taken is None else taken
    merits = _listed(blocks, _IN_FAVOUR, "pros")
    reason = _verdict(blocks) or _listed(blocks, _AGAINST, "cons")
    if not reason and not merits and (describes_rejection or taken is False):
        prose = [block for block in blocks if block.kind in ("paragraph", "item")]
        reason = quoted([block.text for block in prose[:4]])
    return Option(plain(name), reason, taken, merits, number=number_in(plain(name)))


def _verdict(blocks: list[Block]) -> str | None:
    """The reason given after `Why not:` or `Rejected because`."""
    for block in blocks:
        if found := re.search(_VERDICT.format(_DROPPED), block.text[:600]):
            if found.start() and found[0].endswith((".", "。", "，", ",")):  # the reason came first
                return plain(block.text)
            sentence_continues = found[0].endswith(("due", " as ", " for ", "(", "（"))
            sentence_continues = sentence_continues or block.text.startswith(" of ", found.end())
            if reason := plain(block.text[found.start() if sentence_continues else found.end() :]).lstrip("—–-: "):
                return reason
    return _listed(blocks, None, "rejection_reason", "reason")


def _listed(blocks: list[Block], opening: str | None, *roles: str) -> str | None:
    """The points that start with `opening`, or that are under a label with one of `roles`."""
    points = []
    for index, block in enumerate(blocks):
        role, text = block.labelled()
        if opening and (found := re.match(opening, block.text)):
            points.append(block.text[found.end() :])
        elif role in roles:
            points += with_list(text, blocks[index + 1 :], block.indent if block.kind == "item" else -1)
    return quoted(points)


def _table_options(rows: list[str], describes_rejection: bool) -> Iterator[Option]:
    """Read a table with one option per row. Tables with options as columns are skipped: no cell is a verdict."""
    head, *body = ([row[start:end] for start, end in cells_of(row)] for row in rows)
    named = [
        i
        for i, label in enumerate(head[:2])
        if re.search(_OPTION_COLUMN, label) and not re.search(r"\d|\b[A-D]\b|案[A-D]", label)
    ]
    against = [i for i, label in enumerate(head) if i and re.search(_REASON_COLUMN, label)]
    if not named and not (describes_rejection and against):
        return
    first = next((i for i in named if i not in against), 0)
    if body and len(body[0]) > 2 and re.fullmatch(r"\W*[A-Z\d]\W*", body[0][first]):
        first = 1  # the first column only contains the options' letters or numbers
    against += [i for i, label in enumerate(head) if role_of(label) == "cons"]
    against += [1] * (describes_rejection and len(head) == 2)
    for cells in body:
        if len(cells) == len(head):
            signs = "".join(cell for cell in cells[-1:] if cell in ("✅", "❌"))
            remarks = [Block("paragraph", cell.lstrip("✅❌ ")) for cell in cells[first + 1 :]]
            option = _option(cells[first] + signs, "", remarks, False)
            option.reason = next(filter(None, (plain(cells[i]).strip("-—") for i in against)), option.reason)
            yield option
