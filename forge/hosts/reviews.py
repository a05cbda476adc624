"""Read the feedback on an open pull request, reply to it, and keep its description up to date."""

import math
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from forge.hosts import bodies
from forge.hosts.api import Declined, Denied
from forge.hosts.github_reviews import GiteaReviews, GitHubReviews
from forge.hosts.gitlab_reviews import GitLabReviews
from forge.hosts.providers import Gitea, GitHub, GitLab, Host
from forge.hosts.retries import with_retries
from forge.hosts.review_api import Post, ReviewApi
from forge.model.listener import Listener
from forge.text.display import one_line

T = TypeVar("T")

_REVIEW_APIS: dict[type[Host], Callable[..., ReviewApi]] = {
    GitHub: GitHubReviews,
    Gitea: GiteaReviews,
    GitLab: GitLabReviews,
}


class Feedback(NamedTuple):
    id: str  # stable, and unique within the pull request
    kind: str  # "comment", "line", "review" or "check"
    author: str  # a login, or a check's name
    text: str
    path: str | None
    line: int | None
    url: str | None
    is_trusted: bool  # whether it is a check, or its author has write access
    thread: str | None  # for `reply`


class OpenPullRequest:
    def __init__(self, host: Host, pull: Any, listener: Listener) -> None:
        self.url = host.api.web_url(pull[host.url_field])
        self._host = host
        self._listener = listener
        self._reviews = _REVIEW_APIS[type(host)](host, pull, listener)
        self._writers: dict[str, bool] = {}

    def feedback(self) -> list[Feedback]:
        """What people wrote and has not been resolved, and the checks that failed on the head commit. Oldest first."""
        dated = self._retry(self._from_people) + self._retry(self._from_checks)
        return [item for _, item in sorted(dated, key=lambda pair: pair[0])]

    def reply(self, id: str, thread: str | None, text: str) -> None:
        """Reply to the feedback with this `id`, unless it has a reply from Forge already."""
        marker = bodies.marker("reply", id)
        body = f"{marker}\n\n{self._prepared(text)}"

        def post_once() -> None:
            if any(post.body.startswith(marker) for post in self._reviews.comments(thread)):
                return
            try:
                self._reviews.add_comment(body, thread)
            except (Denied, Declined):
                if thread is None:
                    raise
                self._reviews.add_comment(body)  # the thread is deleted or takes no replies

        self._retry(post_once)

    def describe(self, body: str) -> None:
        """Replace Forge's part of the description, and keep what people added around it."""
        part = bodies.description_part(self._prepared(body))

        def update() -> None:
            before = self._reviews.description()
            if (after := bodies.with_part(before, part)) != before:
                self._reviews.set_description(after)

        self._retry(update)

    def keep_comment(self, name: str, text: str) -> str:
        """Create or update the one comment with this name, and return its URL."""
        marker = bodies.marker("comment", name)
        body = f"{marker}\n\n{self._prepared(text)}".rstrip()

        def create_or_update() -> str:
            post = next((post for post in self._reviews.own_comments() if post.body.startswith(marker)), None)
            if post is None:
                post = self._reviews.add_comment(body)
            elif post.body != body:
                self._reviews.edit_comment(post.number, body)
            return self._host.api.web_url(post.url)

        return self._retry(create_or_update)

    def _from_people(self) -> list[tuple[float, Feedback]]:
        dated = []
        for post in self._reviews.posts():
            if post.is_open and not post.is_bot and post.body.strip() and not bodies.is_from_forge(post.body):
                id, text, is_trusted = f"{post.kind}:{post.number}", post.body.strip(), self._is_trusted(post)
                item = Feedback(
                    id, post.kind, post.author, text, post.path, post.line, post.url, is_trusted, post.thread
                )
                dated.append((_timestamp(post.at), item))
        return dated

    def _from_checks(self) -> list[tuple[float, Feedback]]:
        dated: dict[str, tuple[float, Feedback]] = {}
        for check in self._reviews.failed_checks():
            id = f"check:{check.commit}:{check.name}"
            same_name = dated[id][1].text if id in dated else None  # two workflows may each have such a job
            parts = (part.strip() for part in (same_name, *check.details, check.url) if part)
            text = "\n\n".join(filter(None, parts)) or f"{check.name} failed."
            item = Feedback(id, "check", check.name, text, None, None, check.url or None, True, None)
            dated[id] = (_timestamp(check.at), item)
        return list(dated.values())

    def _is_trusted(self, post: Post) -> bool:
        if post.author not in self._writers:
            try:
                self._writers[post.author] = self._reviews.author_can_write(post)
            except (Denied, Declined) as error:
                self._writers[post.author] = False
                if isinstance(error, Denied) and error.status == 403:
                    self._listener.notice(f"Cannot tell if {one_line(post.author)} has write access. {error.message}")
        return self._writers[post.author]

    def _prepared(self, text: str) -> str:
        return self._host.escape(bodies.sanitized(text, self._listener))

    def _retry(self, action: Callable[[], T]) -> T:
        return with_retries(self._host.api, self._listener, action)


def open_pull_request(host: Host, branch: str, listener: Listener) -> OpenPullRequest | None:
    """The branch's open pull request, or None if it has none."""

    def find() -> OpenPullRequest | None:
        pull = host.find(branch)
        return None if pull is None else OpenPullRequest(host, pull, listener)

    return with_retries(host.api, listener, find)


def _timestamp(at: str | None) -> float:
    return datetime.fromisoformat(at).timestamp() if at else math.inf
