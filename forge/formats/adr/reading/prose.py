"""Rejected options that a record names in its sentences. A phrase that is not clearly a name is left out."""

import re
from collections.abc import Iterator
from enum import IntEnum

from forge.formats.adr.reading.claims import CHOOSES, sentences
from forge.model.node import RejectedOption


class Place(IntEnum):
    """Where a sentence is. Each place also accepts the wordings of those before it."""

    BACKGROUND = 0
    DETAIL = 1  # in the decision, below its opening
    OPENING = 2  # the title, or the first sentences of the decision
    ALTERNATIVES = 3


_WE = r"\b(?:we|i|the team)(?:'ve| have| had| also| briefly| initially| first| then| therefore| explicitly){0,3}"
_DROPPED = r"(?:rejected|ruled out|discarded|dismissed|discounted|not (?:chosen|selected|adopted|pursued))"
_WEIGHED = r"(?:considered|evaluated|explored|investigated|looked (?:at|into)|tried|thought about)"
_TAKE_UP = r"(?:use|using|adopt|adopting|introduce|go with|pursue|(?:migrate|move|switch) to|rely on)"
_BUT = r"(?=.*\b(?:but|however)\b)"
_CLAUSE = r"(?:^|(?<=[，；：暂也们們])|(?<=阶段)|(?<=[决決]定))"
_X = r"(?=(?P<name>.{2,200}))"
_CHINESE_X = r"\s?(?=(?P<name>[^，。；：！？]{2,80}))"
_JAPANESE_X = r"(?:^|(?<=[、。はが]))(?P<name>[^、。はがを]{2,40}?)\s?"
# For each place: a cheap test of a lower-case sentence, and the pattern that finds the name in it.
_WORDINGS = {
    Place.BACKGROUND: (
        (f"{_DROPPED}|against", rf"{_WE} (?:{_DROPPED}|decided against|opted against) {_X}"),
        (_WEIGHED, rf"{_WE} {_WEIGHED} {_BUT}{_X}"),
        ("not to|to not", rf"\b(?:decided|chose|opted|agreed) (?:not to|to not) {_TAKE_UP} {_X}"),
        (
            _DROPPED,
            rf"^(?P<name>[^,;:]{{2,120}}?) (?:was|were|has been|have been|is(?! rejected\b[^:]*$))(?: \w+ly| also)? "
            rf"{_DROPPED}(?:$|[.:;,]| (?:because|as|due|since|for|in favou?r|on)\b)",
        ),
        (_WEIGHED, rf"^(?P<name>[^,;:]{{2,80}}?) (?:was|were)(?: also)? {_WEIGHED},? (?:but|and rejected)\b"),
        ("被", r"(?:^|(?<=[，；]))(?P<name>[^，。；：]{2,30}?)(?:方案)?[已也]?被(?:否[决決]|排除|放[弃棄])(?![的过])"),
        ("考[虑慮]", rf"考[虑慮][过過](?=.*但){_CHINESE_X}"),
        (
            "採用|見送|却下|検討",
            rf"{_JAPANESE_X}(?:[はをも](?:採用しな(?:い|かった)|採用せず|不採用|見送[るっり]|却下)|も検討したが)",
        ),
    ),
    Place.DETAIL: (
        (
            "not|n['’]t",
            rf"(?:{_WE} (?:will not|won['’]t|shall not|are not going to)(?: be)?|^do(?: not|n['’]t)) {_TAKE_UP} {_X}",
        ),
        (" over ", rf"\b(?:chose|chosen|selected|picked|prefer(?:red)?) [^,;]{{1,60}}? over {_X}"),
        ("alternatives to", rf"\balternatives to [^,;]{{2,40}}? (?:are|were|include) {_X}"),
        (
            "不|放[弃棄]",
            rf"{_CLAUSE}(?:不再?(?:[采採]用|引入|[选選][用择擇]?|使?用(?= ?[A-Za-z`]))|放[弃棄]){_CHINESE_X}",
        ),
    ),
    Place.OPENING: (
        ("instead|rather|preference|opposed", rf"\b(?:instead of|rather than|in preference to|as opposed to) {_X}"),
        ("replace", r"(?:^|\bwill |\bto |\bwe )replaced? (?P<name>[^,;]{2,60}?) (?:with|by)\b"),
        (" from ", r"\b(?:mov|migrat|switch)(?:e|ed|ing)?\b[^,;]{0,40}? from (?P<name>[^,;]{2,40}?) to\b"),
        (
            "stop|longer|drop|away",
            rf"(?:^|\bwill |\bdecided to )(?:stop using|no longer use|drop the use of|move away from) {_X}",
        ),
        ("而", rf"(?:^|[；：])[^是；：]{{0,60}}?[用选選择擇走][^是；：]{{1,40}}?(?:而不是|而非){_CHINESE_X}"),
        ("不", rf"{_CLAUSE}不(?:再?使用|再?用(?!担心|擔心|再|管|考[虑慮]|改|等|[说說])|做){_CHINESE_X}"),
        (
            "なく|代わり|ない",
            rf"{_JAPANESE_X}(?:(?:ではなく|の代わりに)(?=.*を(?:使|採用|選))|[はを](?:使わ|使用し|導入し)ない)",
        ),
    ),
    Place.ALTERNATIVES: (
        (f"{_WEIGHED}|could", rf"{_WE} (?:{_WEIGHED}|could(?: also)?(?: have)?) {_X}"),
        (
            "alternative|option|approach",
            rf"^(?:an|another|one|the other)(?: \w+)? (?:alternative|option|approach)(?: considered)? "
            rf"(?:is|was|would be) {_X}",
        ),
        (" too ", r"^(?P<name>[^,;:]{2,60}?) (?:is|was|would be) too\b"),
    ),
}
_HINT = "|".join(dict.fromkeys(hint for wordings in _WORDINGS.values() for hint, _ in wordings))
_BACKGROUND_HINT = "|".join(hint for hint, _ in _WORDINGS[Place.BACKGROUND])
_LEAD = (
    r"(?i)^(?:(?:so|but|and|also|therefore|however|finally|just|simply|outright|directly|an?|the|using|used?|to|for"
    r"|adopting|introducing|(?:going|go|sticking) with|relying on|(?:upgrading|switching|moving) to|of"
    r"|(?:idea|option|possibility|use) of|(?:approaches|options|tools|alternatives) (?:like|such as)),? )*+"
    r"(?:使用|[采採]用|引入)?"
)
_NAME_END = (
    r"(?i)[.;:!?](?:\s|$)|\s[-–—]{1,2}\s|—|,\s(?![^,]{1,30}(?:,|\s(?:and|or)\s))|作[为為]|[来來]|是?因[为為]|是[为為]"
    r"|,?\s(?:but|because|since|as|which|that|who|where|when|while|so|due|given|although|though|however|if|until|we"
    r"|in (?:order|favou?r)|for (?:now|this|the|our|its)|at this|to (?:avoid|keep|reduce|make|allow|ensure|save)"
    r"|mainly|mostly|primarily|entirely|and (?:instead|then|will|found|decided|rejected|chose|use))\b"
)
_NOT_A_NAME = (
    r"(?i)^(?:its|that|these|those|they|we|one|both|all|any|each|some|several|many|other|others|two|three|lots?|number"
    r"|variety|range|such|either|what|how|whether|being|in|on|at|by|with|from|per|after|before|when|if|following"
    r"|latter|former)\b"
    r"|\b(?:is|are|was|were|will|would|should|must|can|has|have|it|this|options|alternatives|approaches)\b"
    r"|^them\b|\bthem$"
    r"|^(?:(?:first|second|third|last|final) )?(?:option|alternative|approach|idea|proposal|solution|request"
    r"|change|message|connection)s?(?: \w)?$"
    r"|^(?:[这這那该該其此它]|[こそあ][れの]|任何|的|了|方案\s?\w?$)|以下|上述"
)
_REASON = (
    r"(?i)\b(?:because(?! of)|since|but|however|as(?= (?:it|we|they|the|this|there)\b)|(?=because of|due to))\b,? ?"
    r"|因[为為]|但是?|: |：|——"
)
_MAX_WORDS = 8


def may_reject(text: str, place: Place) -> bool:
    """A cheap test that rules out most text, with or without its markup."""
    return bool(re.search(_HINT if place else _BACKGROUND_HINT, text.lower()))


def rejected_in(text: str, place: Place) -> Iterator[RejectedOption]:
    """The options that a paragraph of plain text turns down."""
    for sentence in sentences(text):
        lowered = sentence.lower()
        if len(sentence) > 600 or sentence.endswith(("?", "？")) or re.match(r"(?:if|when|should)\b|若|如果", lowered):
            continue
        # A sentence that chooses something is as good as the opening.
        reach = Place.OPENING if place == Place.DETAIL and re.search(CHOOSES, sentence) else place
        for hint, pattern in (pair for least, pairs in _WORDINGS.items() if least <= reach for pair in pairs):
            for found in re.finditer(pattern, sentence, re.IGNORECASE) if re.search(hint, lowered) else ():
                yield from (RejectedOption(name, _reason(sentence, found)) for name in _names(found["name"]))


def _reason(sentence: str, found: re.Match[str]) -> str | None:
    rest = sentence[found.start("name") :]
    link = re.search(_REASON, rest)
    return (rest[link.end() :].strip() or None) if link else None


def _names(phrase: str) -> list[str]:
    """The names at the start of `phrase`: one, or several in `A, B and C`."""
    phrase = re.split(_NAME_END, re.sub(r"\s?[(（][^()（）]*+(?:[)）]|$)", "", phrase))[0]
    listed = re.split(r",? (?:and|or|nor) |, |、| ?/ |或", phrase)
    if any(part.count(" ") > 2 or not re.search(r"[A-Z`]|[^\x00-\x7f]", part) for part in listed):
        listed = [phrase.partition(", ")[0]]
    names = (re.sub(_LEAD, "", part.strip()).strip(' ,"“”「」') for part in listed)
    return [name for name in names if _is_name(name)]


def _is_name(name: str) -> bool:
    is_short = 1 < len(name) <= 70 and name.count(" ") < _MAX_WORDS and len(re.findall("[\u3040-\u9fff]", name)) <= 20
    return is_short and not name.count("`") % 2 and not re.search(_NOT_A_NAME, name)
