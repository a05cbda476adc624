"""Mask the user's own keys and tokens. A program may print them, and redaction may not recognise their format."""

import os
import re

from forge.config import Table, personal_settings
from forge.text.redaction import MASK

_MIN_KEY_LENGTH = 16  # local servers are given words such as "ollama", which must stay readable
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def key_variables(settings: Table) -> frozenset[str]:
    """The environment variables that the config names as holding an agent's key or a host's token."""
    places = ((settings.table("agents"), "api_key_env"), (settings.table("hosts"), "token_env"))
    return frozenset(
        variable for tables, key in places for name in tables.names if (variable := tables.table(name).get(key, str))
    )


def mask_keys(text: str) -> str:
    for variable in key_variables(personal_settings()):
        key = os.environ.get(variable, "").strip()
        if len(key) >= _MIN_KEY_LENGTH and key.isprintable():
            text = text.replace(key, MASK)
    return text


def plain_output(printed: str) -> str:
    """A program's output, without colours, NULs or keys."""
    return mask_keys(_COLOUR.sub("", printed).replace("\0", ""))
