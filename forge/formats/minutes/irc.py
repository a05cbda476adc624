"""IRC logs from irssi, WeeChat, HexChat, ZNC, mIRC and meeting bots, also when pasted into markdown."""

import re
from collections.abc import Sequence
from itertools import groupby

from forge.formats.minutes.outline import notes
from forge.formats.minutes.remarks import Utterance, merged
from forge.formats.minutes.words import HTML_TAGS

_TIME = r"[\[(]?(?:[A-Z][a-z]{2} {1,2}\d\d? |[\d/.-]{8,10}[ T])?\d\d?:\d\d(?::\d\d)?[\d.:+Z-]{0,13}(?: ?[AP]M)?[\])]?"
_NICK = r"[ ~&@%+]?(?P<nick>[\w\[\]\\`^{|}][\w\[\]\\`^{|}.:/@-]{0,59}?)"
_BRACKETED = rf"(?:\*\*|__)?(?:\\?<|&lt;) {{0,16}}{_NICK}(?:\\?>|&gt;)(?:\*\*|__)?:?(?:\s+|$)"
_SAID = re.compile(rf"\s{{0,8}}(?:[-*] )?(?:{_TIME}\s{{0,8}}(?:#\S{{1,50}}:? )?)?{_BRACKETED}")
_COLUMNS = re.compile(rf"{_TIME}(?:\t| {{1,20}}(?=\S+ \| )){_NICK}(?:\t| \| )")
_RELAYED = re.compile(rf"(?:\[\w{{1,10}}\] )?{_BRACKETED}")
_EVENT = re.compile(rf"(?:{_TIME}\s{{1,20}})?(?:-!-|\*\*\*|-->|<--|===|--- (?:Log|Day))\s|{_TIME}\s{{1,20}}(?:--|\*)\s")
_PRESENCE = re.compile(r"\b(?:[Jj]oin(?:s|ed)|[Qq]uits?|Parts|has left|now known as|Log (?:opened|closed))\b")
_BOT = re.compile(r".*bot[\d_]*|zakim|rrsagent|chanserv|nickserv|meetingology|openstack|opendevmeet", re.IGNORECASE)
_BRIDGE = re.compile(r"bridge|relay|bot[\d_]*$|discord|slack|matrix|telegram", re.IGNORECASE)


def read_irc(lines: Sequence[str]) -> list[Utterance] | None:
    """Joins and quits are gathered in one last note, so that they do not break up the conversation."""
    presence = [line for line in lines if _is_presence(line)]
    read = [(line, _said(line)) for line in lines if line and not _is_presence(line)]
    spoken = sum(bool(said) for _, said in read)
    if not spoken or 2 * spoken < sum(not _EVENT.match(line) for line, _ in read):
        return None
    remarks: list[Utterance] = []
    for is_said, pairs in groupby(read, lambda pair: bool(pair[1])):
        run = list(pairs)
        remarks += merged(said for _, said in run if said) if is_said else notes([line for line, _ in run])
    return remarks + notes(presence)


def _is_presence(line: str) -> bool:
    return bool(_EVENT.match(line) and _PRESENCE.search(line))


def _said(line: str) -> Utterance | None:
    found = _SAID.match(line) or _COLUMNS.match(line)
    if found and _BRIDGE.search(found["nick"]):
        found = _RELAYED.match(line, found.end()) or found
    if not found or found["nick"] in HTML_TAGS or "://" in found["nick"] or f"</{found['nick']}>" in line:
        return None
    nick = found["nick"].replace("\\_", "_")
    return Utterance(None, line) if _BOT.fullmatch(nick) else Utterance(nick, line[found.end() :])
