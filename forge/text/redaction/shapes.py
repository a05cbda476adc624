"""Find secrets by their format or by their position in a command."""

import re
from collections.abc import Iterator

from forge.text.redaction import values

_ARGUMENT = r"""["']?((?<=["'])[^"'\r\n]+|[^\s"'`]+)"""
_SAME_COMMAND = r"\b[^|;&\r\n]{0,300}?"
# A pattern is tried only if the lowercased line contains one of its cue substrings. Group 1 is the secret.
_RULES = (
    (("/hook/",), r"(?:feishu\.cn|larksuite\.com)/[\w/-]{0,40}?/hook/([\w-]{16,})"),
    (("/webhooks/",), r"discord(?:app)?\.com/api/(?:v\d+/)?webhooks/(\d+/[\w-]{20,})"),
    (("hooks.",), r"hooks\.(?:slack\.com/(?:workflows|triggers)|zapier\.com/hooks/catch)/([\w/]{12,})"),
    (("/webhook",), r"(?:webhook\.office\.com/webhookb2|outlook\.office\.com/webhook)/([\w@/-]{20,})"),
    ((":aa",), r"(?<!\d)(\d{6,12}:AA[\w-]{30,})"),
    (("api.telegram",), r"api\.telegram\.org/bot(\d+:[\w-]{30,})"),
    (("@",), r"://([\w-]{24,})@[\w-]+\."),  # a token as the user name, as in a Sentry DSN
    (
        ("cred", "login", "账号"),
        r"(?i)(?:creds|credentials|login|账号密码)[:：] ?[\w.@-]{1,60} ?/ ?((?=[!-~]{0,60}\d)[!-~]{4,100})",
    ),
    (("sec",), r"\b(SEC[0-9a-f]{64}|AGE-SECRET-KEY-1\w{50,})"),
    (
        ("dckr_", "lin_", "ntn_", "secret_", "gls", "glc_", "sbp_", "sq", "shp", "r8_", "figd_", "nfp_", "gems_"),
        r"\b((?:dckr_pat|lin_api|ntn|secret|glsa|glc|sbp|sq[aup]|shp(?:ss|ca|pa)|r8|figd|nfp|rubygems)_"
        r"(?=[\w-]{0,200}?\d)(?=[\w-]{0,200}?[^\W_]{16})[\w-]{20,})",
    ),
    (("dapi", "pmak-", "hvs.", "key-"), r"\b(dapi[0-9a-f]{32}|PMAK-[\w-]{40,}|hvs\.[\w-]{24,}|key-[0-9a-f]{32}\b)"),
    (("auth",), r"""(?i)authorization["']? *[:=,] *["'`]?(?:bearer|basic|token|bot|api-?key) +([\w.~+/=:-]{8,})"""),
    (("bearer",), r"(?i)\bbearer +((?=[\w.~+/-]{0,200}?\d)[\w.~+/=-]{16,})"),
    (("cookie",), r"(?i)cookie\b.{0,300}?[\s:;\"'][\w.-]{0,30}(?:sess|sid)[\w.-]{0,10}=([\w%.+/=:-]{16,})"),
)
# In these positions, even an ordinary word is treated as a password.
_COMMAND_RULES = (
    (("curl",), rf"""\bcurl{_SAME_COMMAND} (?:-u|--(?:proxy-)?user)[ =]?["']?[^\s:"']*:([^\s"'`]+)"""),
    ((" -p",), rf"\b(?:mysql\w*|mariadb[\w-]*|7z){_SAME_COMMAND} -p{_ARGUMENT}"),
    ((" -p",), rf"\b(?:mongo(?:sh|dump|restore)?|(?:docker|podman|az|oc) login){_SAME_COMMAND} -p +{_ARGUMENT}"),
    (("sshpass",), rf"\bsshpass -p ?{_ARGUMENT}"),
    ((" -p",), rf"\b(?:sqlcmd|bcp|zip|unzip|mosquitto_\w+){_SAME_COMMAND} -P +{_ARGUMENT}"),
    ((" -a",), rf"\bredis-cli{_SAME_COMMAND} -a +{_ARGUMENT}"),
    ((" -w",), rf"\bldap[a-z]+{_SAME_COMMAND} -w +{_ARGUMENT}"),
    (("@tcp(",), r"\w:([^\s:\"'`]{1,200})@tcp\("),  # Go's MySQL driver
    (("pass:",), r" -pass(?:in|out)? +pass:([^\s\"'`]+)"),
    (("identified",), r"""(?i)\bidentified (?:with \w+ )?by +["']([^"'\r\n]+)"""),
    (("auth",), r"""(?i)auth(?: ?= ?)?\(["'][^"']{1,100}["'], ?["']([^"'\r\n]+)"""),
    (("login",), r"\bmachine \S+ login \S+ password (\S+)"),
)
CUES = tuple(cue for cues, _ in (*_RULES, *_COMMAND_RULES) for cue in cues)


def secret_spans(line: str) -> Iterator[tuple[int, int]]:
    lowered = line.lower()
    for rules, allows_words in ((_RULES, False), (_COMMAND_RULES, True)):
        for cues, pattern in rules:
            for found in re.finditer(pattern, line, re.ASCII) if any(cue in lowered for cue in cues) else ():
                if not values.is_placeholder(value := found[1][:200]) and (allows_words or not values.is_words(value)):
                    yield found.span(1)
