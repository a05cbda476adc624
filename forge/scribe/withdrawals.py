"""Tell which decision a sentence withdraws. In doubt it withdraws none, since a person reviews every proposal."""

import re
from collections.abc import Iterable

from forge.scribe.drafts import Finding
from forge.search.query import subject_terms
from forge.text.quotes import bare

# Words that open a sentence without changing what it claims.
LEAD = (
    r"(?:(?:(?:so|ok|okay|and|but|then|well|yes|yeah|right|alright|all right|good|great|fine|sure|thanks|hm+|oh|wait"
    r"|sorry|actually|also|anyway|now|finally|therefore|today|yesterday|earlier|this (?:morning|afternoon|week)"
    r"|on \w+day|in the end|in short|in (?:the|this|today['’]s) (?:meeting|call)|as discussed|as a result|after all"
    r"|to (?:recap|summari[sz]e|confirm)|for the record|on second thoughts?|fyi|note|update|summary|recap)\b"
    r"|好的?|行|嗯|对|那么?|所以|因此|于是|另外|然后|最后|最终|总之|今天|昨天|会上|本次|这次|等等|抱歉|经过?讨论后?)"
    r"[ ,:!*，：！—–-]{0,4}){0,4}"
)
_ASKING = r"(?:no |please |let['’]s |(?:i|we)(?:['’]ll| will| hereby| have|['’]ve| am| are|['’]m|['’]re)? )?"
_VERB = r"scratch|strike|forget(?: about)?|ignore|disregard|cancel|withdr[ae]w(?:n|ing)?|(?:retract|rescind)(?:ed|ing)?"
_CHINESE_VERB = r"撤回|撤销|收回|作废|取消"
_WITHDRAWALS = (
    rf"(?:{_VERB}|take back) (?P<what>.+?)(?: please| then| for now)?",
    r"take (?P<what>that|it) back",
    r"(?P<what>(?:the|that|this|our|my)\b.*?)(?: is| was| has been|['’]s) (?:withdrawn|retracted|rescinded|cancell?ed)",
    rf"(?:我们?)?(?:{_CHINESE_VERB}) ?(?P<what>[^不没未别]+?)[了吧]?",
    rf"把?(?P<what>[^不没未别]*?) ?(?:就|先|已经?)?(?:{_CHINESE_VERB}|不算数?)[了吧]?",
)
_ANY_WITHDRAWAL = rf"(?i){_VERB}|take|{_CHINESE_VERB}|不算|算了|never ?mind|#undo"
_DISMISSAL = rf"(?i){LEAD}(?:never ?mind(?: that)?|算了吧?)\W*|#undo\b.*"
_IN_DOUBT = r"(?i)\b(?:if|unless|when|once|otherwise|maybe|kidding)\b|如果|假如|要是|否则|的话|[?？吗]\W*$"
_DECISION = r"(?i)\b(?:decision|resolution)\b|[决決][定议議]|[结結][论論]"
_POINTING = (
    r"(?i)\b(?:the|that|this|it|my|our|last|earlier|previous|one|to|on|about)\b"
    r"|刚才|刚刚|上面|前面|之前|关于|[这那上]一?[个条项]|[我说的]"
)


def withdrawn_by(sentence: str, found: Iterable[Finding], latest: Finding | None, is_subject: bool) -> Finding | None:
    """`latest` is a decision that was just made, and `is_subject` says that the talk has not moved on from it."""
    if not re.search(_ANY_WITHDRAWAL, sentence) or re.search(_IN_DOUBT, sentence):
        return None
    if re.fullmatch(_DISMISSAL, sentence):
        return latest if is_subject else None
    for clause in re.split(r"[,;!，；。！]|\.(?!\w)| [-–—] |—", sentence):
        matches = (
            re.match(rf"(?i){LEAD}{_ASKING}{form}(?:$| and |[:：])", clause.strip(" *_(")) for form in _WITHDRAWALS
        )
        if not (match := next(filter(None, matches), None)):
            is_subject = is_subject and latest is not None and not changes_subject(clause, latest)
            continue
        subject, says_decision = re.subn(_DECISION, " ", match["what"])
        if bare(subject := re.sub(_POINTING, " ", subject)):
            return _named(subject, found, bool(says_decision))
        words = subject_terms(sentence)
        may_be_another = any(each is not latest and words & subject_terms(each.chose or "") for each in found)
        return latest if (is_subject or says_decision) and not may_be_another else None
    return None


def changes_subject(sentence: str, decision: Finding) -> bool:
    """Whether "that" may now mean something else. A nod, or a remark about the decision, changes nothing."""
    if re.fullmatch(rf"(?i)\W*{LEAD}(?:no|agreed|sounds good|\+1|同意|收到|不对|不行|算了)?\W*", sentence):
        return False
    return subject_terms(sentence).isdisjoint(subject_terms(decision.chose or decision.title))


def _named(subject: str, found: Iterable[Finding], says_decision: bool) -> Finding | None:
    """The only decision that fits "the cache decision", or that chose exactly the thing named."""
    words, name = subject_terms(subject), bare(subject)
    named = [
        each
        for each in found
        if name == bare(each.chose or "") or (says_decision and words and words <= subject_terms(each.title))
    ]
    return named[0] if len(named) == 1 else None
