"""`ForgeError`, the only exception that Forge raises on purpose, and its common cases."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from forge.model.node import Problem


class ForgeError(Exception):
    """An operation was refused and nothing was changed. `code` is stable; `hint` is the next step."""

    def __init__(self, code: str, message: str, hint: str) -> None:
        super().__init__(code, message, hint)
        self.code = code
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}"


class Unreadable(ForgeError):
    """Bytes or text that cannot be read as a document. The message is worded to come after the file name."""

    def __init__(self, message: str, hint: str, line: int | None = None, code: str = "unreadable") -> None:
        super().__init__(code, message, hint)
        self.line = line

    def about(self, path: str) -> ForgeError:
        where = f"{path}:{self.line}" if self.line else path
        return ForgeError(self.code, f"{where} {self.message}", self.hint)

    def problem(self, path: str) -> Problem:
        return Problem("unreadable", "error", path, self.line, f"The file {self}")


def newer_format(path: str, version: object) -> ForgeError:
    return ForgeError(
        "newer-format",
        f"{path} is in format {version}, which is newer than this release supports.",
        "Please upgrade Forge: in your clone of it, run `git pull` and `pipx install --force '.[all]'`.",
    )


def missing_extra(message: str, extra: str) -> ForgeError:
    """Forge is not on PyPI, so the hint cannot name a package."""
    hint = f"Install Forge again from the same place, with [{extra}] or [all]. In a clone: `pip install '.[{extra}]'`."
    return ForgeError("missing-extra", message, hint)


def file_error(error: OSError) -> ForgeError:
    hint = "Free some disk space and try again." if error.errno == errno.ENOSPC else "Fix this and try again."
    return ForgeError("file-error", f"{error.filename or 'A file'}: {error.strerror or error}.", hint)


@contextmanager
def naming_file(path: str) -> Iterator[None]:
    """Add `path` to the message of any `Unreadable` error raised in the block."""
    try:
        yield
    except Unreadable as error:
        raise error.about(path) from None
