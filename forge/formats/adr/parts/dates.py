"""Parse dates in the formats that people type."""

import datetime
import re

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?<![a-z])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_YEAR = r"(?:19|20|１９|２０)\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_GAP = r"[-\s,./]{0,3}"
_MARK = r"[-/.‐‑–−－／．]"
_ERAS = {"令和": 2018, "平成": 1988, "民國": 1911, "民国": 1911}  # the year before each era's first
_CJK_MONTH_DAY = r"\s?[年년]\s?\d\d?\s?[月월]\s?\d\d?"
DATE = (
    rf"(?i:(?<!\d)(?:(?:{'|'.join(_ERAS)})\s?(?:\d{{1,3}}|元)|{_YEAR}){_CJK_MONTH_DAY}(?:\s?[日号號일]|(?!\d))"
    rf"|(?<!\d){_YEAR} ?{_MARK} ?\d\d? ?{_MARK} ?\d\d?(?!\d)"
    rf"|(?<![\d.])\d\d?{_MARK}\d\d?{_MARK}{_YEAR}(?!\d)"
    rf"|(?<!\d){_DAY}(?: of)?{_GAP}{_MONTH}{_GAP}{_YEAR}(?!\d)"
    rf"|{_MONTH}{_GAP}{_DAY}(?!\d){_GAP}{_YEAR}(?!\d)"
    rf"|(?<!\d){_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}(?!\d)"
    rf"|(?<![\da-z#/=]){_YEAR}[01]\d[0-3]\d(?![\da-su-z]))"
)


def read_date(text: str) -> str | None:
    """The first full date as YYYY-MM-DD. None if there is none, or if its day and month could be swapped."""
    found = re.search(DATE, text) if text else None
    return _as_iso(found[0].lower()) if found else None


def dates_in(text: str) -> list[str]:
    return [date for written in re.findall(DATE, text) if (date := _as_iso(written.lower()))]


def respell(date: str, model: str) -> str:
    """Format an ISO date like the date in `model`, if that format puts the year first."""
    found = re.search(r"\d{4}([/.年])\d\d?([/.月])\d\d?(日?)", model)
    if not found or read_date(date) != date:
        return date
    return f"{date[:4]}{found[1]}{date[5:7]}{found[2]}{date[8:]}{found[3]}"


def _as_iso(written: str) -> str | None:
    digits = re.findall(r"\d+", written.replace("元", "1"))
    numbers = [int(number) for number in digits]
    if named := re.search(_MONTH, written):
        year, month, day = max(numbers), _MONTHS.index(named[0][:3]) + 1, min(numbers)
    elif len(numbers) == 1:
        year, month, day = numbers[0] // 10_000, numbers[0] // 100 % 100, numbers[0] % 100
    elif len(digits[2]) < 4:
        year, month, day = numbers[0] + _ERAS.get(written[:2], 0), numbers[1], numbers[2]
    else:
        year, (month, day) = numbers[2], sorted(numbers[:2])
        if "." in written and numbers[1] <= 12:  # with dots the day comes first
            day, month = numbers[:2]
        elif month != day <= 12:
            return None
    try:
        return datetime.date(year, month, day).isoformat()
    except ValueError:
        return None
