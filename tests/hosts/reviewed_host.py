"""A scripted GitHub or GitLab whose first pull request has comments, reviews and checks."""

import re
from urllib.parse import parse_qsl

from tests.hosts.scripted_host import PATHS, ScriptedHost

HEAD = "c0ffee" * 6 + "c0ff"
USERS = {"owner": 1, "writer": 2, "reader": 3, "stranger": 4, "robot": 5}
_PAGE_SIZE = 2


class ReviewedHost(ScriptedHost):
    def __init__(self, kind):
        super().__init__(kind)
        self.user = "owner"  # the token's
        self.posts = []
        self.routes = {}  # (status, body) by the end of a path, in place of the usual reply
        self.paths = []
        self.description_field = "body" if kind == "github" else "description"

    @property
    def description(self):
        return self.opened[0][self.description_field]

    @description.setter
    def description(self, text):
        self.opened[0][self.description_field] = text

    def add(self, body, author="writer", kind="comment", thread=None, **fields):
        number = len(self.posts) + 1
        post = {"id": number, "body": body, "created_at": f"2026-01-01T10:00:{number:02}Z"}
        if self.kind == "github":
            post["user"] = {"login": author, "id": USERS[author], "type": "Bot" if author == "robot" else "User"}
            post["html_url"] = f"https://git.test/acme/app/pull/1#{kind}-{number}"
            if kind == "line":
                post |= {"path": "app.py", "line": None, "original_line": 7, "pull_request_review_id": 99}
                post |= {"in_reply_to_id": int(thread)} if thread else {}
            if kind == "review":
                post["submitted_at"] = post.pop("created_at")
        else:
            name = "project_3_bot_1f" if author == "robot" else author
            post |= {"author": {"username": name, "id": USERS[author]}, "system": False}
            if kind == "line":
                post["position"] = {"old_path": "app.py", "new_path": "app.py", "old_line": None, "new_line": 7}
        self.posts.append(post | {"kind": kind, "thread": thread or str(number)} | fields)
        return self.posts[-1]

    def _reply(self, method, target, headers, body):
        path = target.path
        self.paths.append(path)
        if path == PATHS[self.kind]:
            return super()._reply(method, target, headers, body)
        routed = next((reply for end, reply in self.routes.items() if path.endswith(end)), None)
        status, reply = routed or self._route(f"{method} {path}", body)
        start = (int(dict(parse_qsl(target.query)).get("page", 1)) - 1) * _PAGE_SIZE
        page = slice(start, start + _PAGE_SIZE)
        if isinstance(reply, dict):
            return status, reply | {key: reply[key][page] for key in ("statuses", "check_runs") if key in reply}
        return status, reply[page] if isinstance(reply, list) else reply

    def _route(self, request, body):
        routes = self._github(body) if self.kind == "github" else self._gitlab(body)
        for pattern, handle in routes.items():
            if (found := re.fullmatch(pattern, request)) and (reply := handle(*found.groups())) is not None:
                return 201 if request.startswith("POST") else 200, reply
        return 404, {"message": "Not Found"}

    def _github(self, body):
        repo = "/api/v3/repos/acme/app"
        permissions = {"owner": {"permission": "admin"}, "writer": {"permission": "write"}}
        return {
            "GET /api/v3/user": lambda: {"login": self.user, "id": USERS[self.user]},
            f"GET {repo}/pulls/1": lambda: self.opened[0] | {"head": {"sha": HEAD}},
            f"PATCH {repo}/pulls/1": lambda: _updated(self.opened[0], body),
            f"GET {repo}/issues/1/comments": lambda: self._having("kind", "comment"),
            f"GET {repo}/pulls/1/comments": lambda: self._having("kind", "line"),
            f"GET {repo}/pulls/1/reviews": lambda: self._having("kind", "review"),
            f"POST {repo}/issues/1/comments": lambda: self.add(body["body"], self.user),
            rf"POST {repo}/pulls/1/comments/(\d+)/replies": lambda thread: self._answer_in(thread, body),
            rf"PATCH {repo}/issues/comments/(\d+)": lambda number: _updated(self.posts[int(number) - 1], body),
            rf"GET {repo}/collaborators/(\w+)/permission": (permissions | {"reader": {"permission": "read"}}).get,
            f"GET {repo}/commits/{HEAD}/status": lambda: {"state": "pending", "total_count": 0, "statuses": []},
            f"GET {repo}/commits/{HEAD}/check-runs": lambda: {"total_count": 0, "check_runs": []},
            "POST /api/graphql": lambda: self._review_threads(int(body["variables"].get("after", 0))),
        }

    def _gitlab(self, body):
        request = f"{PATHS['gitlab']}/1"
        members = {"1": {"access_level": 50}, "2": {"access_level": 30}, "3": {"access_level": 20}}
        threads = dict.fromkeys(post["thread"] for post in self.posts)
        return {
            "GET /api/v4/user": lambda: {"username": self.user, "id": USERS[self.user]},
            f"GET {request}": lambda: self.opened[0] | {"sha": HEAD, "head_pipeline": None},
            f"PUT {request}": lambda: _updated(self.opened[0], body),
            f"GET {request}/discussions": lambda: [{"id": id, "notes": self._having("thread", id)} for id in threads],
            f"POST {request}/notes": lambda: self.add(body["body"], self.user),
            rf"POST {request}/discussions/(\w+)/notes": lambda thread: self._answer_in(thread, body),
            rf"PUT {request}/notes/(\d+)": lambda number: _updated(self.posts[int(number) - 1], body),
            r"GET /api/v4/projects/acme%2Fapp/members/all/(\d+)": members.get,
        }

    def _having(self, field, value):
        return [post for post in self.posts if post[field] == value]

    def _answer_in(self, thread, body):
        posts = self._having("thread", thread)
        return self.add(body["body"], self.user, posts[0]["kind"], thread) if posts else None

    def _review_threads(self, start):
        threads = [
            {"isResolved": post.get("resolved", False), "comments": {"nodes": [{"fullDatabaseId": post["thread"]}]}}
            for post in self._having("kind", "line")
            if "in_reply_to_id" not in post
        ]
        info = {"hasNextPage": start + 1 < len(threads), "endCursor": str(start + 1)}
        page = {"pageInfo": info, "nodes": threads[start : start + 1]}
        return {"data": {"repository": {"pullRequest": {"reviewThreads": page}}}}


def _updated(item, fields):
    item.update(fields)
    return item
