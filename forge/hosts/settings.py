"""Find a remote's host and its token, using only the user's personal config and environment."""

import os
import re
from collections.abc import Sequence

import httpx

from forge.config import Table, personal_settings
from forge.hosts.providers import KINDS, Host
from forge.hosts.remote_urls import RemoteUrl, parse_address
from forge.model.errors import ForgeError

_PUBLIC = {"github.com": ("github", ("GITHUB_TOKEN", "GH_TOKEN")), "gitlab.com": ("gitlab", ("GITLAB_TOKEN",))}
_ALIASES = {"ssh.github.com": "github.com", "www.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}
_PUBLIC_APIS = {"github": "https://api.github.com", "gitlab": "https://gitlab.com/api/v4"}


def host_of(remote: str, urls: Sequence[str]) -> Host:
    """The host of the first of the remote's `urls` that is on a known public host or has a table in the config."""
    hosts = personal_settings().table("hosts")
    keys = {name.lower(): name for name in hosts.names}
    addresses = [a._replace(host=_ALIASES.get(a.host, a.host)) for a in map(parse_address, urls) if a]
    for address in addresses:
        key = keys.get(address.authority) or keys.get(address.host)
        if key or address.host in _PUBLIC:
            return _configured(address, hosts.table(key or address.host))
    if not addresses:
        message = f"The remote {remote} is a folder or names no repository on a host, so no pull request can be opened."
        raise ForgeError("no-host", message, "Merge the branch with Git; `forge sync` shares it.")
    name = addresses[0].host
    hint = (
        f'Add [hosts."{name}"] to {hosts.file}, with kind = "github", "gitlab" or "gitea", '
        'and token_env = "NAME" for the variable that holds your token, then run `forge sync --pr`. '
        f"{_ssh_alias_hint(addresses[0])}Or open the pull request on the host yourself."
    )
    raise ForgeError("no-host", f"Forge does not know what kind of host {name} is.", hint)


def _ssh_alias_hint(address: RemoteUrl) -> str:
    """The API's address is derived from the host's name, which an alias in the ssh config hides."""
    if address.is_web:
        return ""
    for kind, api_url in _PUBLIC_APIS.items():
        if kind in address.host:
            return f'If {address.host} is an ssh alias for {kind}.com, also set api_url = "{api_url}". '
    return f"If {address.host} is an ssh alias, also set api_url to the address of the real host's API. "


def _configured(address: RemoteUrl, table: Table) -> Host:
    default_kind, default_variables = _PUBLIC.get(address.host, ("", ()))
    kind = KINDS.get((table.get("kind", str) or default_kind).lower())
    if kind is None:
        raise table.invalid("kind", '"github", "gitlab" or "gitea"')
    api_url = table.get("api_url", str)
    if api_url is not None and not _is_plain_url(api_url):
        raise table.invalid("api_url", "an address such as https://git.example.com/api/v1, with no credentials in it")
    named = table.get("token_env", str)
    variables = (named,) if named else default_variables
    # A token pasted here by mistake must not be echoed as a variable's name.
    if not variables or not all(_is_variable_name(name) for name in variables):
        raise table.invalid("token_env", 'the name of the variable that holds your token, such as "GITEA_TOKEN"')
    variable = next((name for name in variables if os.environ.get(name, "").strip()), variables[0])
    token = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        message = f"{variable} {'does not contain a token' if token else 'is not set'}, and {address.host} needs one."
        raise ForgeError("no-token", message, f"Set {variable} to a token that may open pull requests there.")
    return kind(address, api_url, variable, token)


def _is_variable_name(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z_]\w*", name)) and not re.search(r"[A-Za-z\d]{24}", name)


def _is_plain_url(text: str) -> bool:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        return False
    return url.scheme in ("http", "https") and bool(url.host) and not (url.userinfo or url.query or url.fragment)
