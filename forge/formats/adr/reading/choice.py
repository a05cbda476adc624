"""Extract a record's chosen option and the reason for it, in the record's own words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from forge.formats.adr.parts.blocks import Block, blocks_of, quoted, with_list
from forge.formats.adr.parts.inline import plain
from forge.formats.adr.parts.record import Record
from forge.formats.markdown.document import Document, Section
from forge.model.node import RejectedOption

_CHOSEN = (
    r"(?i)[*_]{0,2}(?:(?:the )?(?:chosen|selected|preferred) (?:option|solution|alternative"
    r"|approach)s?(?: is\b| was\b)?"
    r"|(?:chosen|selected)(?=[*:]| [*\"“]| option)|(?:aus)?gewählte (?:option|lösung|alternative)"
    r"|(?:option|solution) (?:choisie|retenue)|opción (?:elegida|seleccionada)|opção (?:escolhida|selecionada)"
    r"|выбран(?:ный)? вариант|선택[한된] (?:옵션|대안)"
    r"|(?:[选選][定择擇中]|[采採]用)的?(?:方案|选项|選項)(?=[*:：\s])"
    r"|(?:選択|採用|選定)(?:した|された|する)?(?:選択肢|案|オプション)(?=[*:：\s])"
    r"|(?P<untitled>decided|[决決]定)(?=[:：] ?[\"“「]))[*_]{0,2} ?[:：]?(?:[*_]{2}(?=\s))?\s?"
)
_QUOTED = r"\"((?:[^\"\\]|\\.)++)\"|“((?:[^”\\]|\\.)++)”|「((?:[^」\\]|\\.)++)」|'(.{1,300}?)'(?=,)"
_BECAUSE = (
    r"(?i)\b(?:because|weil|parce que|porque|потому что|так как)\b"
    r"|왜냐하면|因[为為]|原因是|理由是|なぜなら(?:ば)?、?|理由[:：は]、?"
)
# A sentence that explains what was done before, or why another option lost.
_OTHER_REASON = (
    r"(?i)^(?:(?!because).)*?(?:\b(?:previously|originally|initially|historically|currently|until now|so far"
    r"|in the past|at first|we (?:had |have )?(?:used|considered|been using)|rejected|ruled out)\b"
    r"|之前|以前|原先|最初|此前|過去|これまで|従来)"
)
_VERB = (
    r"(?i)(?:we(?: have|'ve)? (?:chose|chosen|choose|selected|picked|opted for"
    r"|decided (?:on|for|to (?:use|adopt|go with)))"
    r"|we(?: will|'ll| shall| are going to)? (?:use|adopt|go with)|use|adopt"
    r")\s|(?:我[们們])?(?:[决決]定)?(?:[采採]用|[选選][择擇用]|使用)\s?"
)
_JAPANESE_VERB = (
    r"(?:[^。]{0,60}(?:として|には|は|、))?([^。、]{1,60}?)\s?"
    r"を(?:採用|選択|選定|使用)(?:する|し(?!な))"
)
_NAME_END = (
    r"(?i)[.,;:](?:\s|$)|[，。；：、（]|\s[(—–]|\s(?:as|for|to|because|since|over|instead|rather|in|with"
    r"|when|so|which|that|on)\s|作[为為]|[来來]|进行|而"
)


@dataclass(frozen=True, slots=True)
class Choice:
    """`subject` is the text used to find the chosen option in the list of options, even if `chose` is None."""

    chose: str | None = None
    because: str | None = None
    subject: str | None = None
    neglected: tuple[RejectedOption, ...] = ()
    is_formal: bool = False  # stated as `Chosen option: X` or in a Y-statement


def decision_statement(document: Document) -> str | None:
    """The markdown of the Decision or Decision Outcome section."""
    section = decision_section(Record(document))
    return (document.text_of(section).strip() or None) if section else None


def decision_section(record: Record) -> Section | None:
    found = record.sections("decision") or record.sections("proposal")
    return min(found, key=lambda section: section.level, default=None)


def decision_blocks(record: Record) -> list[Block]:
    """The decision's text, without the consequences and options nested in it."""
    section = decision_section(record)
    if not section:
        return _in_head(record)
    nested = record.sections("consequences", "options", "alternatives", "rejected", "comparison", "cons")
    end = min((other.start for other in nested if section.start < other.start), default=section.end)
    return blocks_of(record.lines[section.body : min(end, section.end)])


def _in_head(record: Record) -> list[Block]:
    """The text from a `Decision:` label on. In a log's entry without that label, all the text but its metadata."""
    blocks = blocks_of(record.lines[: record.head_end])
    roles = [block.labelled()[0] if block.kind != "heading" else None for block in blocks]
    if "decision" in roles:
        index = roles.index("decision")
        text = blocks[index].labelled()[1]
        return [Block("paragraph", text), *blocks[index + 1 :]][not text :]
    if not record.title_section or record.title_section.level == 1 or record.sections("context"):
        return []
    aside = ("context", "status", "date", "created", "updated", "deciders", "supersedes", "superseded_by")
    return [block for block, role in zip(blocks, roles, strict=True) if block.kind != "heading" and role not in aside]


def choice_of(record: Record) -> Choice:
    blocks = decision_blocks(record)
    choice = _chosen_option(blocks) or _y_statement(record) or Choice(_named_choice(record, blocks))
    because = choice.because or _reason_section(record) or (None if choice.subject else _reason_given(blocks))
    return replace(choice, because=because, subject=choice.subject or choice.chose)


def _chosen_option(blocks: list[Block]) -> Choice | None:
    """MADR's `Chosen option: "X", because Y`."""
    for index, block in enumerate(blocks):
        if not (lead := re.match(_CHOSEN, block.text)):
            continue
        rest, following = block.text[lead.end() :].lstrip(), blocks[index + 1 :]
        if not rest and following:
            rest, following = following[0].text, following[1:]
        name = re.match(rf"[*_]{{0,2}}(?:{_QUOTED})[*_]{{0,2}}(?=[\s,.，。、を]|$)", rest)
        link = re.search(_BECAUSE, rest[name.end() :] if name else rest)
        if name:
            chose, after = name[name.lastindex or 0], rest[name.end() :]
        else:
            chose = re.split(r"(?<!\b\w)\.\s|。|,\s(?:as|since|which)\s", rest[: link.start()] if link else rest)[0]
            chose, after = chose.strip(' ,.，、"'), rest
        because = quoted(with_list(after[link.end() :].lstrip(" :："), following)) if link else None
        if subject := plain(chose):
            return Choice(
                None if lead["untitled"] else subject, because or _reason_given(following), subject, is_formal=True
            )
    return None


def _y_statement(record: Record) -> Choice | None:
    """`In the context of A, facing B, we decided for C and neglected D, to achieve E, accepting F`."""
    start = next((i for i, line in enumerate(record.lines) if "in the context of" in line.lower()), None)
    if start is None:
        return None
    lines = (re.sub(r"^[\s>]*+(?:[-*+] )?|\*\*", "", line[:4000]).strip() for line in record.lines[start : start + 60])
    text = " ".join(filter(None, lines))[:6000]
    decided = re.search(r"(?i)\bwe (?:have )?decided(?: for| on| to(?: use)?)?:? ", text)
    aim = re.search(r"(?i)\b(?:in order )?to achieve\b", text[decided.end() :]) if decided else None
    if not decided or not aim or " ## " in text[: decided.end() + aim.start()]:
        return None
    options, because = aim.string[: aim.start()], aim.string[aim.start() :]
    chose, *others = re.split(
        r"(?i)\b(?:(?:and )?neglect(?:ed|ing)|and (?:against|not for|discarded|rejected)):? ",
        options,
        maxsplit=1,
    )
    because = re.split(r"(?i)\b(?:and )?accepting\b|\.(?:\s|$)| #", because)[0]
    return Choice(plain(chose.strip(" ,")), plain(because.strip(" ,")), None, _neglected("".join(others)), True)


def _neglected(text: str) -> tuple[RejectedOption, ...]:
    """Parse `A (why not), B and C`. If there are semicolons, they separate the options instead."""
    separator = r"; (?:and )?" if ";" in re.sub(r"\([^()]*+\)", "", text) else r", (?:and |or )?| (?:and|or) (?=[A-Z])"
    options = (
        re.fullmatch(r"(.+?)(?: \(([^()]++)\))?", plain(part))
        for part in re.split(rf"(?:{separator})(?![^()]*+\))", text.strip(" ,"))
    )
    return tuple(RejectedOption(found[1], found[2]) for found in options if found)


def _named_choice(record: Record, blocks: list[Block]) -> str | None:
    """The option named in a decision's first sentence: `We will use X for…`, `采用 X`, `X を採用する`."""
    section = decision_section(record)
    if section and (headed := re.search(r"[:：]\s?(\S.*)", section.title)):
        return headed[1]
    if not blocks or blocks[0].kind != "paragraph":
        return None
    text = plain(blocks[0].text[:600])
    if verb := re.match(_VERB, text):
        name = re.split(_NAME_END, text[verb.end() :])[0]
    else:
        found = re.match(_JAPANESE_VERB, text)
        name = found[1] if found else ""
    name = name.strip(' "“”「」')
    refers_elsewhere = re.search(r"(?i)\b(?:following|below|this|these|it)\b|以下|如下|下[记記列]|次の", name)
    is_name = re.search(r"[A-Z`]|[^\x00-\x7f]", name) and len(name) <= 60 and name.count(" ") < 6
    return name if is_name and name.count("`") % 2 == 0 and '"' not in name and not refers_elsewhere else None


def _reason_section(record: Record) -> str | None:
    options = record.sections("options", "alternatives", "rejected", "comparison", "context")
    for section in record.sections("reason")[:20]:
        if not any(other.start < section.start < other.end for other in options):
            blocks = blocks_of(record.lines[section.body : section.end])
            return quoted([block.text for block in blocks if block.kind != "row"][:8])
    return None


def _reason_given(blocks: list[Block]) -> str | None:
    """A labelled reason in the decision, else the first sentence there that gives one."""
    blocks = list(_without_asides(blocks))
    for index, block in enumerate(blocks):
        role, text = block.labelled()
        if role == "reason":
            return quoted(with_list(text, blocks[index + 1 :], block.indent if block.kind == "item" else -1))
    for index, block in enumerate(blocks[:12]):
        if block.kind not in ("paragraph", "item"):
            continue
        if re.search(r"(?i)(?:reasons?|because|理由|原因)[^.。]{0,30}[:：。]$", block.text[-60:]) and (
            listed := with_list(":", blocks[index + 1 :], block.indent if block.kind == "item" else -1)[1:]
        ):
            return quoted(listed)
        for sentence in re.split(r"(?<=[.!?])(?<!e\.g\.|i\.e\.)(?<!vs\.)\s(?=[A-Z])|(?<=。)", plain(block.text)):
            if re.search(rf"{_BECAUSE}|ため(?:である|です|だ)?。|からである", sentence) and not re.search(
                _OTHER_REASON, sentence[:600]
            ):
                return sentence.strip()
    return None


def _without_asides(blocks: list[Block]) -> Iterator[Block]:
    """Leave out labelled background and alternatives, with their lists: the reasons there are not the decision's."""
    aside = None
    for block in blocks:
        if block.labelled()[0] in ("context", "options", "alternatives", "rejected"):
            aside = block
        elif not aside or block.kind != "item" or (aside.kind == "item" and block.indent <= aside.indent):
            aside = None
            yield block
