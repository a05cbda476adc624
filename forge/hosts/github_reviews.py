"""Comments, reviews and checks on GitHub, and on Gitea, whose API follows GitHub's."""

from dataclasses import replace
from typing import Any, ClassVar
from urllib.parse import quote

from forge.hosts.api import Declined, Denied
from forge.hosts.providers import PullsHost
from forge.hosts.review_api import FailedCheck, Post, ReviewApi
from forge.model.listener import Listener

_DELETED_USER: dict[str, Any] = {"login": "ghost", "id": 0}
_FAILED = ("failure", "error", "timed_out", "startup_failure")
_THREADS = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } }
  } } }
}"""


class _PullsReviews(ReviewApi):
    page_size: ClassVar[dict[str, int]]
    status_field: str

    def __init__(self, host: PullsHost, pull: Any, listener: Listener) -> None:
        super().__init__(host.api, listener)
        self.number = int(pull["number"])
        self.repository = host.repository
        self.pull = f"{host.pulls}/{self.number}"
        self.conversation = f"{host.repository}/issues/{self.number}/comments"

    def comments(self, thread: str | None = None) -> list[Post]:
        return [_post("comment", item) for item in self._list(self.conversation)]

    def add_comment(self, body: str, thread: str | None = None) -> Post:
        return _post("comment", self.api.post(self.conversation, body=body))

    def edit_comment(self, number: int, body: str) -> None:
        self.api.patch(f"{self.repository}/issues/comments/{number}", body=body)

    def failed_checks(self) -> list[FailedCheck]:
        return self._failed_on(self.api.get(self.pull)["head"]["sha"])

    def author_can_write(self, post: Post) -> bool:
        reply = self.api.get(f"{self.repository}/collaborators/{quote(post.author, safe='')}/permission")
        return reply["permission"] in ("write", "admin", "owner")

    def description(self) -> str:
        return self.api.get(self.pull)["body"] or ""

    def set_description(self, text: str) -> None:
        self.api.patch(self.pull, body=text)

    def _failed_on(self, commit: str) -> list[FailedCheck]:
        path = f"{self.repository}/commits/{commit}/status"
        return [
            FailedCheck(commit, item["context"], (item.get("description"),), item["created_at"], item.get("target_url"))
            for item in self.if_allowed("commit statuses", lambda: self._list(path, "statuses"))
            if item[self.status_field] in _FAILED
        ]

    def _list(self, path: str, key: str | None = None) -> list[Any]:
        return self.api.get_all(path, key, **self.page_size)


class GitHubReviews(_PullsReviews):
    page_size: ClassVar = {"per_page": 100}
    status_field = "state"

    def posts(self) -> list[Post]:
        reviews = self._list(f"{self.pull}/reviews")
        pending = {review["id"] for review in reviews if review["state"] == "PENDING"}
        sent = (item for item in self._list(f"{self.pull}/comments") if item["pull_request_review_id"] not in pending)
        lines = [self._line_comment(item) for item in sent]
        resolved = self._resolved_threads() if lines else set()
        lines = [post._replace(is_open=post.thread not in resolved) for post in lines]
        return [*self.comments(), *map(_review, reviews), *lines]

    def comments(self, thread: str | None = None) -> list[Post]:
        if thread is None:
            return super().comments()
        return [*map(self._line_comment, self._list(f"{self.pull}/comments")), *super().comments()]

    def add_comment(self, body: str, thread: str | None = None) -> Post:
        if thread is None:
            return super().add_comment(body)
        return _post("line", self.api.post(f"{self.pull}/comments/{quote(thread, safe='')}/replies", body=body))

    def could_be_own(self, post: Post) -> bool:
        return post.is_bot  # only an app's token, such as a workflow's, cannot ask for its user

    def _line_comment(self, item: Any) -> Post:
        line, thread = item.get("line") or item.get("original_line"), item.get("in_reply_to_id") or item["id"]
        return _post("line", item)._replace(path=item["path"], line=line, thread=str(thread))

    def _resolved_threads(self) -> set[str]:
        """Only the GraphQL API says which threads are resolved. If it refuses, all count as open."""
        api = replace(self.api, url=self.api.url.removesuffix("/v3"))
        owner, name = self.repository.split("/")[-2:]
        variables = {"owner": owner, "name": name, "number": self.number}
        resolved: set[str] = set()
        while True:
            try:
                reply = api.post("/graphql", query=_THREADS, variables=variables)
            except (Denied, Declined):
                reply = None
            if reply is None or reply.get("errors"):
                self.listener.notice(f"{api.name} does not say which comments are resolved, so they count as open.")
                return resolved
            threads = reply["data"]["repository"]["pullRequest"]["reviewThreads"]
            for thread in threads["nodes"]:
                if thread["isResolved"]:
                    resolved.update(str(first["fullDatabaseId"]) for first in thread["comments"]["nodes"])
            if not threads["pageInfo"]["hasNextPage"]:
                return resolved
            variables["after"] = threads["pageInfo"]["endCursor"]

    def _failed_on(self, commit: str) -> list[FailedCheck]:
        path = f"{self.repository}/commits/{commit}/check-runs"
        failed = super()._failed_on(commit)
        for run in self.if_allowed("check runs", lambda: self._list(path, "check_runs")):
            if run["conclusion"] in _FAILED:
                details = (run["output"]["title"], run["output"]["summary"])
                failed.append(FailedCheck(commit, run["name"], details, run["completed_at"], run["html_url"]))
        return failed


class GiteaReviews(_PullsReviews):
    """Replies go to the conversation: a line comment needs a review, which would submit the user's pending one."""

    page_size: ClassVar = {"limit": 50}
    status_field = "status"

    def posts(self) -> list[Post]:
        posts = self.comments()
        for review in self._list(f"{self.pull}/reviews"):
            if review["state"] != "PENDING":
                posts += [_review(review), *self._line_comments(review)]
        return posts

    def _line_comments(self, review: Any) -> list[Post]:
        items = self.api.get(f"{self.pull}/reviews/{review['id']}/comments") if review["comments_count"] else []
        posts = [
            _post("line", item)._replace(
                path=item["path"],
                line=item["position"] or item["original_position"] or None,
                is_open=not item.get("resolver"),
            )
            for item in items
        ]
        resolved = {(post.path, post.line) for post in posts if not post.is_open}  # only a thread's first one says so
        return [post for post in posts if (post.path, post.line) not in resolved]


def _post(kind: str, item: Any) -> Post:
    user = item["user"] or _DELETED_USER
    is_bot = user.get("type") == "Bot" or user["id"] < 0  # Gitea's built-in users have negative ids
    at = item.get("submitted_at") or item.get("created_at") or ""
    return Post(kind, int(item["id"]), user["login"], user["id"], item["body"] or "", at, item["html_url"], is_bot)


def _review(item: Any) -> Post:
    is_closed = item["state"] in ("APPROVED", "PENDING", "DISMISSED", "REQUEST_REVIEW") or item.get("dismissed")
    return _post("review", item)._replace(is_open=not is_closed)
