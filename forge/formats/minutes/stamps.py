"""The times that exports put beside a name."""

import re

_DATE = r"(?:\d{1,4}[-/.年])?\d{1,2}[-/.月]\d{1,4}日?"
_DAY = rf"(?:{_DATE}|昨天|今天|星期.|[Yy]esterday|[Tt]oday)"
TIME = (
    rf"(?:{_DAY}(?:,? {{1,3}}(?:at )?|T)?)?(?:[上下中]午 ?)?\d{{1,3}}:\d\d(?::\d\d(?:\.\d{{1,3}})?)?(?: ?[AaPp][Mm])?"
)
STAMP = rf"[\[(（]?{TIME}[\])）]?"


def is_exported(stamp: str) -> bool:
    """Whether a program wrote the time. A bare `10:30` is also how people write an agenda."""
    return bool(re.search(r"[-/年月\[(（]|:\d\d:|day|天|星期", stamp))
