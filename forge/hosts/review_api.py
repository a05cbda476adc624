"""What Forge needs from a host to take part in the review of one pull request."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

from forge.hosts.api import Api, Denied
from forge.model.listener import Listener


class Post(NamedTuple):
    """A comment or a review. It `is_open` unless it is resolved, dismissed, unsent, an approval or a system note."""

    kind: str
    number: int
    author: str
    author_id: int
    body: str
    at: str
    url: str | None
    is_bot: bool
    is_open: bool = True
    path: str | None = None
    line: int | None = None
    thread: str | None = None


class FailedCheck(NamedTuple):
    commit: str
    name: str
    details: tuple[str | None, ...]
    at: str | None
    url: str | None


class ReviewApi(ABC):
    def __init__(self, api: Api, listener: Listener) -> None:
        self.api = api
        self.listener = listener

    @abstractmethod
    def posts(self) -> list[Post]: ...

    @abstractmethod
    def comments(self, thread: str | None = None) -> list[Post]:
        """A list that includes everything that `add_comment` has posted with this `thread`."""

    @abstractmethod
    def add_comment(self, body: str, thread: str | None = None) -> Post: ...

    @abstractmethod
    def edit_comment(self, number: int, body: str) -> None: ...

    @abstractmethod
    def failed_checks(self) -> list[FailedCheck]: ...

    @abstractmethod
    def author_can_write(self, post: Post) -> bool: ...

    @abstractmethod
    def description(self) -> str: ...

    @abstractmethod
    def set_description(self, text: str) -> None: ...

    def own_comments(self) -> list[Post]:
        """The comments by the token's user, or all that could be if the host does not say who that is."""
        try:
            user_id = self.api.get("/user")["id"]
        except Denied:
            return [post for post in self.comments() if self.could_be_own(post)]
        return [post for post in self.comments() if post.author_id == user_id]

    def could_be_own(self, post: Post) -> bool:
        return True

    def if_allowed(self, what: str, read: Callable[[], list[Any]]) -> list[Any]:
        try:
            return read()
        except Denied as error:
            self.listener.notice(f"The token in {self.api.token_env} cannot read {what}. {error.message}")
            return []
