"""Normalize a summary by removing the parts that vary between occurrences: ids, numbers and times."""

import re

from forge.text.names import fold

_NUMERAL = "[零〇一二两三四五六七八九十百千万]+"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
)
# Each is replaced by `#`, in this order. `\b` uses ASCII mode, so it also matches between 汉字 and a Latin word.
_VARYING = (
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b",
    r"\b(?:sess|turn|run|imp)_[0-9a-z]{8,}\b",
    r"\b(?:0x[0-9a-f]+|[0-9a-f]{8,}|(?=[a-f]*\d)[0-9a-f]{6,})\b",
    r"\b[a-z]*(?:\d+[a-z]+\d|\d{3})[0-9a-z]*\b",
    r"\d+(?:st|nd|rd|th)\b|\d+",
    rf"(?<=第){_NUMERAL}|{_NUMERAL}(?=[次个条行项遍轮秒天点年月日号]|分钟|小时|毫秒)",
    r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|(?:星期|周)[一二三四五六日天]|[上中下]午|凌晨|早上|晚上",
    rf"\b{_MONTH}\.? #|# {_MONTH}\b",
    r"# ?(?:(?:ms|[smhz]|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|[ap]m|utc|[kmg]i?b)\b"
    r"|毫秒|分钟|小时|[秒分时点天年月日号])",
)
_KEY_WORD = r"[^\W_]+|#"


def summary_key(summary: str) -> str:
    """Lower-case words joined by `-`, with `#` for each run of variable parts."""
    text = _joined(" ".join(fold(summary).split()), " ")
    for pattern in _VARYING:
        text = re.sub(pattern, "#", text, flags=re.ASCII)
    return _joined(re.sub(r"#(?:-#)+", "#", "-".join(re.findall(_KEY_WORD, text))), "-")


def _joined(text: str, gap: str) -> str:
    """Remove `gap` next to Chinese characters, since spaces between Chinese words are optional."""
    return re.sub(rf"{gap}(?=[\u3040-\u9fff])|(?<=[\u3040-\u9fff]){gap}", "", text)
