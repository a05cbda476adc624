"""Host-specific details: the API's URL, how a token is sent, and how to find and open a pull request."""

import re
from abc import ABC, abstractmethod
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from forge.hosts.api import Api
from forge.hosts.remote_urls import RemoteUrl

_GITEA_PAGES = 100


class PullRequest(NamedTuple):
    branch: str
    base: str
    title: str
    body: str


class Host(ABC):
    url_field: str  # the field of a pull request that has its web address

    def __init__(self, address: RemoteUrl, api_url: str | None, token_env: str, token: str) -> None:
        self.address = address
        self.api = Api((api_url or self.default_api_url()).rstrip("/"), token_env, token, self.headers(token))

    @abstractmethod
    def default_api_url(self) -> str: ...

    @abstractmethod
    def headers(self, token: str) -> dict[str, str]: ...

    @abstractmethod
    def find(self, branch: str) -> Any:
        """The branch's open pull request, or None. Ignore those from a fork's branch of the same name."""

    @abstractmethod
    def create(self, proposal: PullRequest) -> Any:
        """Open a pull request and return it."""

    def escape(self, text: str) -> str:
        """Disable the commands that only this host runs in a description or a comment."""
        return text


class PullsHost(Host):
    """The parts of the pull request API that GitHub and Gitea share."""

    url_field = "html_url"

    @property
    def owner(self) -> str:
        return self.address.path.split("/")[-2]

    @property
    def repository(self) -> str:
        return f"/repos/{quote('/'.join(self.address.path.split('/')[-2:]))}"

    @property
    def pulls(self) -> str:
        return f"{self.repository}/pulls"

    def create(self, proposal: PullRequest) -> Any:
        branch, base, title, body = proposal
        return self.api.post(self.pulls, head=branch, base=base, title=title, body=body)


class GitHub(PullsHost):
    def default_api_url(self) -> str:
        host = self.address.host
        if host == "github.com" or host.endswith(".ghe.com"):
            return f"https://api.{host}"
        return f"{self.address.origin}/api/v3"

    def headers(self, token: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {token}", "Accept": "application/vnd.github+json"}

    def find(self, branch: str) -> Any:
        found = self.api.get(self.pulls, state="open", head=f"{self.owner}:{branch}")
        return next(iter(found), None)


class Gitea(PullsHost):
    def default_api_url(self) -> str:
        mounted_at = self.address.path.split("/")[:-2] if self.address.is_web else []
        return "/".join([self.address.origin, *mounted_at, "api/v1"])

    def headers(self, token: str) -> dict[str, str]:
        return {"Authorization": f"token {token}"}

    def find(self, branch: str) -> Any:
        # The list has no filter by branch, and the server may cap a page below the size asked for.
        previous_page = None
        for page in range(1, _GITEA_PAGES + 1):
            found = self.api.get(self.pulls, state="open", limit=50, page=page)
            if not found or found == previous_page:
                break
            for pull in found:
                if pull["head"]["ref"] == branch and pull["head"].get("repo_id") == pull["base"].get("repo_id"):
                    return pull
            previous_page = found
        return None


class GitLab(Host):
    url_field = "web_url"

    def default_api_url(self) -> str:
        return "https://gitlab.com/api/v4" if self.address.host == "gitlab.com" else f"{self.address.origin}/api/v4"

    def headers(self, token: str) -> dict[str, str]:
        return {"PRIVATE-TOKEN": token}

    @property
    def project(self) -> str:
        path = self.address.path
        if self.address.is_web:  # a GitLab mounted at /gitlab has that in its web addresses, but not in project names
            path = path.removeprefix(urlsplit(self.api.url).path.removesuffix("api/v4").lstrip("/"))
        return f"/projects/{quote(path, safe='')}"

    @property
    def merge_requests(self) -> str:
        return f"{self.project}/merge_requests"

    def find(self, branch: str) -> Any:
        found = self.api.get(self.merge_requests, state="opened", source_branch=branch, per_page=100)
        own = (item for item in found if item.get("source_project_id") == item.get("target_project_id"))
        return next(own, None)

    def create(self, proposal: PullRequest) -> Any:
        branch, base, title, body = proposal
        return self.api.post(
            self.merge_requests, source_branch=branch, target_branch=base, title=title, description=body
        )

    def escape(self, text: str) -> str:
        # GitLab runs a line such as `/merge` as a command, unless it is indented.
        return re.sub(r"(?m)^(?=/\w+(?:\s|$))", " ", text)


KINDS: dict[str, type[Host]] = {"github": GitHub, "gitlab": GitLab, "gitea": Gitea, "forgejo": Gitea}
