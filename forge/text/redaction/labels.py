"""Find secrets by their label. The value after a credential label is a secret unless it is clearly something else."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from forge.text.redaction import values

_ENGLISH_CUES = ("pass", "pw", "secret", "token", "key", "auth", "cred", "sig", "salt")
_CHINESE_CUES = ("密码", "口令", "授权码", "密钥", "秘钥", "私钥", "令牌", "凭证")
CUES = (*_ENGLISH_CUES, *_CHINESE_CUES)

_MAX_CHARS = 200  # only this many characters of a value are examined
_MAX_NESTED = 3  # together with the limit above, this keeps the running time linear
_LABEL = rf"(?a)(?<![\w.-])(?=[\w.-]{{0,80}}?(?i:{'|'.join(_ENGLISH_CUES)}))[\w.-]{{1,120}}+|{'|'.join(_CHINESE_CUES)}"
_IN_VALUE = r"""[^\s"'`<>|;,(){}\\\x80-\U0010ffff]"""
# Punctuation that would end a word in prose may appear inside a password.
_BARE = rf"{_IN_VALUE}++(?:[(),;<>{{|}}]{{1,3}}(?![/\[]|\w{{1,60}}=[^=\s]){_IN_VALUE}++)*+"
_QUOTED = r"""(?:[bu]|(?P<raw>r))?(?P<quote>["'`]|\*\*)(?P<quoted>(?:(?!(?P=quote))[^\r\n]){1,500}+)(?P=quote)"""
_SEPARATORS = {
    "assigned": r"""(?:: ?[A-Za-z][\w\[\]|. ]{0,30}?)? {0,30}(?::=|=>|=) {0,3}(?=["'])"""
    r"|=(?!=[ =]|=[a-z_.]+\b(?![=+/]))|(?: \([^()]{1,30}\))? {1,30}= {1,3}",
    "element": r"(?: [^<>]{0,100})?>(?:<!\[CDATA\[)?(?=[^<>]{1,500}(?:\]\]>)?</)| +value=",
    "stated": r"""(?:, ?"?value"?| {0,3}[(（][^()（）]{1,30}[)）])? {0,3}(?::(?!:)|：)(?:\*\*|__)?[ \t]{0,30}""",
    "argument": r"""(?:\(|(?<=["']), ?)(?=["'])""",
    "said": r" +\| +|(?: (?:for|of|on) [\w .-]{1,40}?)?(?: (?:is|was|to)(?: now)?:?|:) +"
    r"| ?已?经?(?:是|为|改成|改为|设为|设置为|重置为)了?[:：]? ?| +",
}
_AFTER_LABEL = (
    r"""(?:["'`\]]|\*\*|__){0,3}"""  # quotes or markup that close the label
    f"(?:{'|'.join(f'(?P<{name}>{pattern})' for name, pattern in _SEPARATORS.items())})"
    rf"""(?:{_QUOTED}|[“‘「"']?(?P<bare>{_BARE}))"""
)

# These match a label's words, in lower case and joined by spaces.
_PASSWORD = r"(?:pass ?(?:word|wd|phrase|code)|密码|口令|授权码|masterauth|(?:require|ssh|store|key)pass)"
_ACCOUNTS = r"(?:db|database|mysql|pg|postgres|redis|mongo|\w*mq|smtp|e?mail|s?ftp|ldap|proxy|admin|root|user|auth)"
_KEY_KINDS = (
    r"(?:api|access|secret|private|account|encrypt(?:ion)?|crypto|aes|hmac|jwt|sign(?:ing)?|master|licen[cs]e|app"
    r"|client|auth|session|subscription|storage|deploy|service|shared|admin|functions?|write|webhook|role)"
)
_VARIANT = r"(?: (?:base|prod(?:uction)?|dev|test|stag(?:e|ing)|live|old|new|value|data|b64|base64|hex|v?\d\d?)){0,2}"
_NOT_SECRET = (
    r"(?:public|pub|publishable|primary|foreign|cache|sort|partition|idempotency|object|s3|row|routing|dedup\w*|host"
    r"|site|lock|index|message|gpg|page|next|continuation|max|eos|bos|pad|design) (?:key|token)"
)
_ABOUT_A_SECRET = r"(?:ids?|file|path|name|ur[li]|hash|digest|sha\d*|fingerprint|arn|ref|env|version|at|prefix|type)"
_VAGUE = r"\b(?:keys?|auth|authorization|credentials?|sig|sign|signature|salt|secrets?|tokens?|凭证)\b"


class _Label(Enum):
    PASSWORD = auto()  # chosen by a person, so any word can be one
    KEY = auto()  # generated, so ordinary words are not a key
    VAGUE = auto()  # counts only if the value looks random


def secret_spans(line: str) -> Iterator[tuple[int, int]]:
    last_end, depth = 0, 0  # where the last value ends, and how many labels within it have been tried
    for label in re.finditer(_LABEL, line):
        depth = depth + 1 if label.start() < last_end else 0
        if depth <= _MAX_NESTED and (kind := _kind_of(label)) and (found := _value_after(label)):
            start = found.start("quoted" if found["quoted"] else "bare")
            in_url = line[label.start() - 1 : label.start()] in ("?", "&")
            value = found["quoted"] or _trimmed(found["bare"], in_url)
            last_end = max(last_end, start + len(value))
            if not values.is_placeholder(value[:_MAX_CHARS]) and _is_secret(kind, label[0], found, value[:_MAX_CHARS]):
                yield start, start + len(value)


def _value_after(label: re.Match[str]) -> re.Match[str] | None:
    return re.compile(_AFTER_LABEL).match(label.string, label.end())


def _kind_of(label: re.Match[str]) -> _Label | None:
    """Classify a label. The word before it counts too, as in `API key`."""
    before = re.findall(r"[A-Za-z]* ?$", label.string[max(label.start() - 16, 0) : label.start()])[0]
    own, words = _words(label[0]), _words(before + label[0])
    if re.search(rf"\b{_NOT_SECRET}$", words) or re.search(rf"(?<!secret) {_ABOUT_A_SECRET}$", own):
        return None
    if re.search(rf"{_PASSWORD}{_VARIANT}$|\b{_ACCOUNTS} ?(?:\w+ )?(?:pass|pwd?)$", own) or label[0] == "Pwd":
        return _Label.PASSWORD
    if re.search(rf"(?:secret|token|\b{_KEY_KINDS} ?key|[密秘私]钥|令牌|\bpass|\bpwd?){_VARIANT}$", words):
        return _Label.KEY
    return _Label.VAGUE if re.search(_VAGUE, own) else None


def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])|\d+|[^\0-~]+", name)).lower()


def _trimmed(value: str, in_url: bool) -> str:
    """Strip trailing sentence punctuation, closing brackets of surrounding code, and a URL's other parameters."""
    value = re.split("[&#]" if in_url else r"&(?=[a-z]{3}\w{0,60}=)", value)[0]
    return re.sub(r"(?:[)}\]]{0,8}\]|\*\*|[)}]{0,8}[.:])$", "", value)


def _is_secret(kind: _Label, label: str, found: re.Match[str], value: str) -> bool:
    is_literal = bool(found["element"] or found["quote"] in ("'", '"'))
    if found["raw"] and "(?" in value:  # a regular expression
        return False
    if values.is_sentence(value) if is_literal or " " in value else _is_code(value, found):
        return False
    is_option = re.match(r"(?i)--?\w|requirepass|masterauth", label) and not values.is_prose(found.string)
    if kind is _Label.VAGUE:
        return not (found["said"] or found["argument"]) and values.looks_random(value)
    if found["argument"] and label.startswith("set"):
        return kind is _Label.PASSWORD or not values.is_words(value)
    if found["argument"] or (found["said"] and not is_option):
        return _differs_from_prose(kind, label, value)
    if kind is _Label.KEY and value.isdigit():
        return len(value) >= 12
    is_variable = found["assigned"] == "=" and label.isupper() and (kind is _Label.PASSWORD or "PASS" not in label)
    if not values.is_words(value):
        return kind is _Label.PASSWORD or is_variable or len(value) >= 8
    if _names_a_credential(value):
        return is_variable and "." not in value and not value.isupper()
    return is_variable or (kind is _Label.PASSWORD and bool(is_literal or is_option or _is_whole_value(found, value)))


def _is_code(value: str, found: re.Match[str]) -> bool:
    """Whether the value is code, such as `load(user)`, `Optional[str]`, `minLength=12` or `8-64`."""
    start = found.start("quoted" if found["quoted"] else "bare")
    text = found.string[start : start + _MAX_CHARS]
    use = re.match(
        r"([A-Za-z_][\w.:?]*)(?:\(.*(?:\)(?!\w)|,)|[(\[]\s*$|\[.*\](?!\w)|<.*>(?!\w)|=(?:\d+|[a-z]+)(?:[\s,;.)]|$))",
        text,
    )
    name = use[1] if use else ""
    is_qualified = re.search(r"^[a-z]{3}\w*[._][a-z]|^[a-z]{3,}[A-Z]", name) and values.is_words(
        re.sub(r"\d", "", name)
    )
    if (is_qualified or values.is_words(name)) and re.search(r"[a-z]{3}|[A-Z]{3}", name):
        return True
    return bool(re.fullmatch(r"[><]?=?\d{1,3}(?:[-.]{1,2}\d{1,3}|\+|-[a-z]+|chars|bits?|days?|min|ms)", value))


def _differs_from_prose(kind: _Label, label: str, value: str) -> bool:
    """In a sentence, a value must differ from the words around it, as in "the password is Maple42!"."""
    if value.isdigit():
        return not label.isascii() and kind is _Label.PASSWORD and len(value) >= 6
    letter, length = (r"[^\s/.-]", 7) if kind is _Label.PASSWORD else (r"[^\s/_.-]", 16)
    is_mixed = re.search(rf"(?={letter}*[\d!@#$%^&*]){letter}{{{length}}}", value) and not values.is_words(value)
    return bool(is_mixed) or values.looks_random(value)


def _names_a_credential(value: str) -> bool:
    """Whether the value is a credential's name, as in `password = new_password` or `api_key_env = "SERVICE_KEY"`."""
    is_constant = re.fullmatch(r"[A-Z\d]+(?:_[A-Z\d]+)+", value)
    return bool(is_constant or re.search(rf"\b(?:{'|'.join(_ENGLISH_CUES)})", _words(value)))


def _is_whole_value(found: re.Match[str], value: str) -> bool:
    """Whether plain words are the whole value, and neither a variable in code nor the start of a sentence."""
    rest = found.string[found.end() : found.end() + _MAX_CHARS]
    is_plain = re.fullmatch(r"[A-Za-z][a-z]*|[a-z]+(?:-[a-z]+){2,}", value)
    if found["assigned"] == "=":
        return not re.match(r"[,)]", rest) and "." not in value
    return bool(is_plain and (found["quote"] or re.match(r"\s*(?:$|#|[，。；）]|\\n)", rest)))
