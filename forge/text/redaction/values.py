"""Recognise values after a credential label that are not secrets: placeholders, code and prose."""

import re
from functools import lru_cache

# `$NAME`, `$name` and `${…}` are variable references. `$uperS3cret9` is a literal value.
_REFERENCE = r"\$(?:[{(]|(?:[A-Z_][A-Z\d_]*+|[A-Za-z_]++\d?|[a-z\d]*+_[a-z\d_]*+)(?![\w!@#%^&*])).*"
_PLACEHOLDER = (
    rf"{_REFERENCE}|<.*>|[#@]?\{{.*\}}|\[(?:[^\]]*\]|[A-Za-z_-]*)|%\(?\w+[%)].*| .*"
    r"|[~.]{0,2}(?:/[A-Z]?[a-z\d_.-]++){2,}/?"
    r"|(?i:[\W_x]+|.*(?:redacted|x{4}|\*{3}|\.{3}|…).*|[a-z]+://.*|(?:enc|vault|arn|ssm|env|file|ref|keyring)[:(\[].*"
    r"|!(?:ref|sub|getatt|vault|secret|env))"
)
_FILL_IN = r"(?i)(?:^|[_ -])(?:your|my|example|change|dummy|placeholder|replace|insert|fake|sample|here)"
_TERMS_WITH_DIGITS = (
    r"(?i)(?:oauth[12]|ed25519|x25519|x509|sha-?(?:1|224|256|384|512)|md5|base(?:32|58|64)|utf-?(?:8|16)|aes-?\d{3}"
    r"|argon2(?:id|i|d)?|pbkdf2|[hrep]s(?:256|384|512)|rsa-?\d{4}|pkcs\d+|fido2|2fa|k8s|ec2|s3|auth0|u?int\d\d"
    r"|(?<![a-z])v\d\b)"
)
# Words that people write after `password:` to describe a password.
_DESCRIPTIONS = frozenset(
    """
    true false null none nil undefined yes no on off empty blank unset default auto same n/a todo tbd
    str string bytes text int integer number bool boolean any object varchar char secret password passwd pass token key
    required optional mandatory missing invalid incorrect wrong valid expired revoked rotated hidden masked omitted
    hashed encrypted salted plaintext unchanged disabled enabled generated random unknown reset stored provided
    value data input raw plain username result
    bcrypt scrypt bearer basic digest opaque jwt test testing inherit include omit write read
    """.split()  # noqa: SIM905
)


def is_placeholder(value: str) -> bool:
    if len(value) < 4 or value.lower() in _DESCRIPTIONS or re.fullmatch(_PLACEHOLDER, value):
        return True
    return bool(re.search(_FILL_IN, value) and re.fullmatch(r"[A-Za-z_ -]+", value))


def is_words(value: str) -> bool:
    """Whether `value` is words or an identifier, such as `short-lived`, `user.password` or `Ed25519PrivateKey`."""
    rest = re.sub(_TERMS_WITH_DIGITS, "_", value)
    if not re.fullmatch(r"[A-Za-z_./:?&*-]+", rest):
        return False
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", rest)
    return all(map(_is_pronounceable, words)) and (len(words) < 4 or sum(map(len, words)) >= 3 * len(words))


def looks_random(value: str) -> bool:
    """Whether `value` is long and not mostly words, unlike `AWS4SigningCredentials` or `user-42-profile`."""
    is_token = re.fullmatch(r"[\w+/=%.:~-]{20,}", value, re.ASCII) and not is_words(value)
    in_words = sum(map(len, re.findall(r"(?=[A-Za-z]*[g-z])(?=[A-Za-z]*[aeiou])[A-Z]?[a-z]{3,}", value)))
    return bool(is_token) and 2 * in_words < len(value)


def is_sentence(text: str) -> bool:
    """Whether quoted text is a message or a form label, such as "Enter your password"."""
    words = re.findall(r"[a-z]+", text.lower())
    is_english = " " in text and bool({*words} & {*_DESCRIPTIONS, "the", "a", "is", "your", "must", "to", "of", "at"})
    return is_english or bool(re.search(r"[^\0-\u2e7f]|[^\0-~].* | .*[^\0-~]", text))


@lru_cache(maxsize=1)
def is_prose(line: str) -> bool:
    return bool(re.search(r"(?i)\b(?:the|and|are|with) -|\b(?:options?|flags?|arguments?)\b", line))


def _is_pronounceable(word: str) -> bool:
    return len(word) <= 24 and not re.search(r"[^aeiouy]{6}", word.lower())
