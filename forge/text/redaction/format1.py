"""The masking that format 1 applies before it hashes a file. Any change here would invalidate stored hashes.

New rules go in `shapes` and `labels`.
"""

import re

MASK = "[REDACTED]"

_TOKENS = (
    r"sk-(?=[\w-]{0,200}?[A-Za-z0-9]{16}|(?=[\w-]{0,200}?[A-Z])[\w-]{0,200}?\d)[\w-]{16,}",
    r"gh[pousr]_[A-Za-z0-9]{20,}",
    r"forge_[0-9a-f]{48}",
    r"(?:github_pat_|glpat-|gldt-|glrt-|xox[abeprs]-|xapp-\d|pypi-AgE|AIza|GOCSPX-|ya29\.)[\w-]{18,}",
    r"(?:[sr]k_(?:live|test)_|whsec_|hf_|npm_|gsk_|xai-|dop_v1_|shpat_)[A-Za-z0-9]{20,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    r"(?:LTAI[A-Za-z0-9]{12,}|AKID[A-Za-z0-9]{28,})",
    r"SG\.[\w-]{16,}\.[\w-]{16,}",
    r"eyJ(?:(?![_-]eyJ)[\w-]){8,}\.[\w-]{3,}+\.[\w-]{8,}",
)
_IN_CONTEXT = (
    # Neither an IPv6 host nor a port is a password, whatever `@` comes later in the address.
    r"""(?<=://)(?!\[[\da-f]*:)[^\s:/@?#]{0,200}:(?!\d{1,5}(?:[/?#,;)\]"'<>\\]|[^\0-~]))"""
    r"(?P<url>[^\s/]{1,300}|(?!(?i:port)/)[\w+][\w+/=%.~!*^$&#\\-]{1,300}(?<!/))@(?=[\w\[])",
    r"hooks\.slack\.com/services/(?P<webhook>[\w/]{20,})",
    r"(?:Bearer|Authorization: *(?:Basic|[Tt]oken)) +(?P<header>(?=[\w.~+/-]{0,200}?[\dA-Z])[\w.~+/-]{20,}=*)",
)
_TOKEN = "|".join([rf"(?a)(?<![A-Za-z0-9])(?:{'|'.join(_TOKENS)})", *_IN_CONTEXT])
_NAME = (
    r"(?P<name>(?:PASS(?:WORD|WD|PHRASE)|(?<=_)(?:PASS|PWD)|SECRET(?:[_-]?KEY)?|TOKEN"
    r"|(?:API|ACCESS|PRIVATE|ACCOUNT)[_-]?KEY|密码|密钥)(?:_BASE|_\d{1,2})?)"
)
_IN_VALUE = r"[!#-&*+\--:=?-_a-z~]"
_QUOTED = rf"""\\?(?P<quote>["'])(?P<quoted>{_IN_VALUE}(?:(?!(?P=quote))[^\\\r\n]|\\.){{3,500}}?)\\?(?P=quote)"""
# A variable's value may hold punctuation that would end a word of prose.
_VARIABLE = (
    rf"{_NAME}(?P<suffix>(?:_[A-Z\d]{{1,20}}){{0,3}})(?P<sign>=)(?:{_QUOTED}"
    rf"""|["']?(?P<value>{_IN_VALUE}++(?:[(),;<>{{|}}]{{1,3}}(?!/|\w{{1,60}}=[^=\s]){_IN_VALUE}++)*))"""
)
_STATED = (
    rf"""(?i){_NAME}(?P<suffix>)["']?(?P<sign>[ \t]{{0,3}}[=:：][ \t]{{0,3}})"""
    rf"""(?:{_QUOTED}|["']?(?P<value>{_IN_VALUE}{{4,}}))"""
)
# `$NAME`, `$name` and `${…}` stand for a value. `$uperS3cret9` is one.
_REFERENCE = r"\$(?:[{(]|(?:[A-Z_][A-Z\d_]*+|[A-Za-z_]++\d?|[a-z\d]*+_[a-z\d_]*+)(?!\w)).*"
_URL_PLACEHOLDER = rf"{_REFERENCE}|<.*>|\{{.*\}}|\*+|pass(word)?|\[REDACTED\]"
_PLACEHOLDER = (
    rf"{_REFERENCE}|(?i:[%\[<{{].*|[x*.]+|(?:your|my|example|change|dummy|placeholder)[a-z_ -]*|true|false|null|none"
    r"|.*REDACTED.*|[a-z]+://.*|(?:os|process|env|self|settings|config|secrets)\..*"
    r"|(?:(?:argon2(?:id|i|d)?|pbkdf2|[bs]crypt|scram|hmac|sha-?(?:1|256|384|512)|aes-?(?:128|256)|ed25519)[-_/]?)+)"
)
_KEY_BLOCK = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?:(?!-----BEGIN)[\s\S]){0,20000}?-----END [A-Z0-9 ]{0,50}-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+)"
)
# Text with none of these needs no pattern compiled, and that is nearly all text.
_TOKEN_CUES = (
    *("sk-", "k_", "forge_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "glpat-", "gldt-", "glrt-", "xox"),
    *("xapp-", "pypi-", "AIza", "GOCSPX", "ya29", "whsec_", "hf_", "npm_", "xai-", "dop_", "shpat_", "AKIA", "ASIA"),
    *("LTAI", "AKID", "SG.", "eyJ", "@", "hooks.", "Bearer", "Authorization"),
)
_NAME_CUES = ("pass", "_pwd", "secret", "token", "key", "密码", "密钥")


def mask_for_hashing(text: str) -> str:
    text = mask_keys_and_tokens(text)
    lowered = text.lower()
    if any(sign in text for sign in "=:：") and any(cue in lowered for cue in _NAME_CUES):
        text = re.sub(_VARIABLE, _mask_assignment, text) if "=" in text else text
        text = re.sub(_STATED, _mask_assignment, text)
    return text


def mask_keys_and_tokens(text: str) -> str:
    """Private key blocks, tokens with a known prefix, and passwords in URLs."""
    if "PRIVATE KEY" in text:
        text = re.sub(_KEY_BLOCK, lambda found: re.sub(r"[^\r\n]+", MASK, found[0]), text)
    if any(cue in text for cue in _TOKEN_CUES):
        text = re.sub(_TOKEN, _mask_token, text)
    return text


def _mask_token(found: re.Match[str]) -> str:
    group = found.lastgroup
    if group is None:
        return MASK
    return found[0] if re.fullmatch(_URL_PLACEHOLDER, _bare(found[group])) else _with(found, group, MASK)


def _mask_assignment(found: re.Match[str]) -> str:
    group = "quoted" if found["quoted"] else "value"
    if _is_secret(found, _bare(found[group])):
        return _with(found, group, MASK)
    return _with(found, group, mask_for_hashing(found[group])) if found["quoted"] else found[0]


def _is_secret(found: re.Match[str], value: str) -> bool:
    """`DB_PASSWORD=x` is always a secret; in prose such as `token: short-lived` the value must look like one."""
    name, suffix = found["name"], found["suffix"]
    is_password = name.lower().startswith(("pass", "pwd", "密码")) and not suffix
    if len(value) < 4 or re.fullmatch(_PLACEHOLDER, value) or (value.isdigit() and not is_password):
        return False
    if name.isupper() and found["sign"] == "=" and not suffix:  # `TOKEN_FILE` is about a secret
        return True
    longest = max(re.split(r"[-_./\s]", value), key=len)
    return len(longest) >= (7 if is_password else 16) and bool(re.search(r"\d", longest)) and not value.isdigit()


def _bare(value: str) -> str:
    """Without markdown's escapes or a sentence's full stop."""
    return value.replace("\\", "").rstrip(".")


def _with(found: re.Match[str], group: str, text: str) -> str:
    return found.string[found.start() : found.start(group)] + text + found.string[found.end(group) : found.end()]
