"""Separate what a decision's words choose from what they turn down."""

import re

_SENTENCE_END = r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\beg\.)(?<!\bvs\.)\s(?=[^a-z])|(?<=[。！？])"
_CLAUSE_END = r"[,;:]\s|[，；：]|\s[-–—]{1,2}\s|——"
# Up to the next clause, the words after one of these are about something that was not chosen.
_TURNS = (
    r"(?i)\b(?:not|no|never|without|instead of|rather than|over|than|against|unlike|reject\w*|drop\w*|remov\w+"
    r"|avoid\w*|abandon\w*|retir\w+|stop\w*|away from|because|since|until|unless|if|later|considered|evaluated)\b"
    r"|n['’]t\b|而非|不|取代|替代|放[弃棄]|否[决決]|拒[绝絕]|禁止|因[为為]"
)
_REPLACED = (
    r"(?i)\breplac\w+ .{1,80}? (?:with|by)\b|\breplac(?:es|ing) [^,;]++"
    r"|\bfrom .{1,60}? to\b|^.{1,60}?(?:ではなく|の代わりに)|从.{1,30}?[到为]"
)
# A clause that has one of these says nothing in favour of its subject.
_AGAINST_SUBJECT = (
    r"(?i)\b(?:is|are|was|were|be|been|would|does|did|can|could) ?(?:also |too|not\b|n['’]t|rejected|ruled out|dropped"
    r"|discarded|dismissed|considered|replaced|removed)|\b(?:lacks?|cannot|vs|versus|or|whether)\b|\?"
    r"|しない|せず|見送|却下|还是|被否[决決]"
)
CHOOSES = (
    r"(?i)\b(?:chose|chosen|decided|opted|(?:go|going|went) with|(?:was|is) (?:selected|adopted))\b"
    r"|\bwe(?: will|'ll| shall| are going to| have|'ve| are)? (?:us(?:e|ing)|adopt|choose|select|pick)"
    r"|^(?:use|adopt(?:ed)?|choose)\b|[采採][用纳納]|[选選][择擇用定]|[决決]定"
)


def sentences(text: str) -> list[str]:
    return [sentence for part in re.split(_SENTENCE_END, text[:4000]) if (sentence := part.strip())]


def affirmed(sentence: str) -> str:
    """The sentence without the parts that reject, replace, compare or give a reason."""
    clauses = re.split(_CLAUSE_END, re.sub(_REPLACED, " ", re.split(r"(?i)\bbecause\b|因[为為]", sentence[:600])[0]))
    kept = (re.split(_TURNS, clause)[0] for clause in clauses if not re.search(_AGAINST_SUBJECT, clause))
    return ", ".join(filter(None, map(str.strip, kept)))
