"""Discussions and pipelines of a GitLab merge request."""

import re
from typing import Any
from urllib.parse import quote

from forge.hosts.api import Transient
from forge.hosts.providers import GitLab
from forge.hosts.review_api import FailedCheck, Post, ReviewApi
from forge.model.errors import ForgeError
from forge.model.listener import Listener
from forge.text.redaction import redact

_DEVELOPER = 30  # the lowest access level that may push
_LOG_TAIL = 4000
_LOG_CODES = re.compile(r"\x1b\[[\d;]*[A-Za-z]|section_(?:start|end):\d+:\S+|\r")
_TOKEN_USER = re.compile(r"(?:project|group)_\d+_bot|service_account_")


class GitLabReviews(ReviewApi):
    def __init__(self, host: GitLab, pull: Any, listener: Listener) -> None:
        super().__init__(host.api, listener)
        self.project = host.project
        self.merge_request = f"{host.merge_requests}/{int(pull['iid'])}"
        self.url = pull["web_url"]

    def posts(self) -> list[Post]:
        discussions = self.api.get_all(f"{self.merge_request}/discussions", per_page=100)
        return [self._post(note, discussion["id"]) for discussion in discussions for note in discussion["notes"]]

    def comments(self, thread: str | None = None) -> list[Post]:
        return self.posts()

    def add_comment(self, body: str, thread: str | None = None) -> Post:
        parent = f"{self.merge_request}/discussions/{quote(thread, safe='')}" if thread else self.merge_request
        return self._post(self.api.post(f"{parent}/notes", body=body), thread)

    def edit_comment(self, number: int, body: str) -> None:
        self.api.put(f"{self.merge_request}/notes/{number}", body=body)

    def failed_checks(self) -> list[FailedCheck]:
        merge_request = self.api.get(self.merge_request)
        commit, pipeline = merge_request["sha"], merge_request.get("head_pipeline")
        if not pipeline:
            return []
        project = f"/projects/{pipeline['project_id']}"
        path = f"{project}/pipelines/{pipeline['id']}/jobs"
        jobs = self.if_allowed("pipeline jobs", lambda: self.api.get_all(path, scope="failed", per_page=100))
        return [
            FailedCheck(commit, job["name"], self._details(project, job), job.get("finished_at"), job["web_url"])
            for job in jobs
            if not job["allow_failure"] and _ran_on(commit, pipeline, job)
        ]

    def author_can_write(self, post: Post) -> bool:
        return bool(self.api.get(f"{self.project}/members/all/{post.author_id}")["access_level"] >= _DEVELOPER)

    def description(self) -> str:
        return self.api.get(self.merge_request)["description"] or ""

    def set_description(self, text: str) -> None:
        self.api.put(self.merge_request, description=text)

    def _details(self, project: str, job: Any) -> tuple[str, str]:
        try:
            log = self.api.get_text(f"{project}/jobs/{job['id']}/trace")
        except Transient:
            raise
        except ForgeError as error:
            log = f"Its log is not available: {error.message}"
        # Mask before the last cut, which could leave half of a secret.
        return f"The job {job['name']} failed.", redact(_LOG_CODES.sub("", log[-10 * _LOG_TAIL :]))[-_LOG_TAIL:]

    def _post(self, note: Any, thread: str | None) -> Post:
        author, position = note["author"], note.get("position") or {}
        return Post(
            kind="line" if position else "comment",
            number=int(note["id"]),
            author=author["username"],
            author_id=int(author["id"]),
            body=note["body"] or "",
            at=note["created_at"],
            url=f"{self.url}#note_{note['id']}",
            is_bot=bool(author.get("bot") or _TOKEN_USER.match(author["username"])),
            is_open=not (note["system"] or note.get("resolved")),
            path=position.get("new_path") or position.get("old_path"),
            line=position.get("new_line") or position.get("old_line"),
            thread=thread,
        )


def _ran_on(commit: str, pipeline: Any, job: Any) -> bool:
    """The latest pipeline may be for an older commit, or for a temporary merge of `commit` into the target branch."""
    is_merged_result = re.fullmatch(r"refs/merge-requests/\d+/(?:merge|train)", pipeline["ref"])
    return commit in (job["commit"]["parent_ids"] if is_merged_result else [pipeline["sha"]])
