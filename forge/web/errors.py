"""Errors over HTTP: the status for each error code, and the same JSON body as on the command line."""

import errno
import json
import logging
from dataclasses import dataclass

from starlette.responses import Response

from forge.model.errors import ForgeError, file_error
from forge.model.json_form import to_json

_log = logging.getLogger(__name__)
_CODES = {
    401: "token-required bad-token",
    403: "bad-host bad-origin bad-csrf forbidden needs-person outside-workspace",
    404: "not-found",
    405: "bad-method",
    413: "too-large",
    422: "usage empty-text missing-option needs-evidence needs-replace missing-choice not-a-decision not-reviewable "
    "nothing-to-write secret",
    500: "internal-error",
    502: "remote-unreachable remote-denied host-error host-denied host-redirect",
    503: "locked git-busy branch-switched",
}
_STATUSES = {code: status for status, codes in _CODES.items() for code in codes.split()}
_STATUSES |= {"bad-config": 409, "bad-template": 409}  # caused by the workspace, not by the request
_STATUS_BY_PREFIX = {"no-such-": 404, "bad-": 422, "ambiguous-": 422}
_CONFLICT = 409  # a valid request that the workspace's current state does not allow


@dataclass(frozen=True)
class ErrorDetail:
    code: str
    message: str
    hint: str


@dataclass(frozen=True)
class Refusal:
    error: ErrorDetail


def detail_of(error: ForgeError) -> ErrorDetail:
    return ErrorDetail(error.code, error.message, error.hint)


def status_of(error: ForgeError) -> int:
    by_prefix = (status for prefix, status in _STATUS_BY_PREFIX.items() if error.code.startswith(prefix))
    return _STATUSES.get(error.code) or next(by_prefix, _CONFLICT)


def as_refusal(error: Exception) -> ForgeError:
    """The details of an unexpected error go to the server's log, not to the caller."""
    if isinstance(error, ForgeError):
        return error
    if isinstance(error, UnicodeEncodeError):  # JSON can carry half of a surrogate pair
        return ForgeError("bad-encoding", "The text is not valid Unicode.", "Send it as UTF-8.")
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return file_error(OSError(error.errno, error.strerror))  # without the server's path
    _log.error("Forge failed unexpectedly.", exc_info=error)
    return ForgeError("internal-error", "Forge failed unexpectedly.", "The output of `forge serve` has the details.")


def json_response(result: object, status: int = 200) -> Response:
    text = json.dumps(to_json(result), ensure_ascii=False, separators=(",", ":"))
    return Response(text.encode("utf-8", "backslashreplace"), status, media_type="application/json")
