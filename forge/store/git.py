"""Run Git so that inherited environment variables and user settings cannot change what Forge reads."""

import os
import subprocess
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE

from forge.model.errors import ForgeError

LOCKED_HINT = "Wait for the Git command that holds the lock. If none is running, delete that file. Then try again."
# Git sets these inside hooks. They point at another repository or index, or change how arguments are parsed.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_NAMESPACE"),
    *(
        "GIT_OBJECT_DIRECTORY",
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_SHALLOW_FILE",
    ),
    *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
    *("GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF", "GIT_GRAFT_FILE", "GIT_NO_REPLACE_OBJECTS"),
)
_READ_SETTINGS = (
    *(
        "core.fsmonitor=",
        "core.quotePath=false",
        "color.ui=false",
        "diff.algorithm=myers",
        "diff.renameLimit=5000",
    ),
    *("diff.relative=false", f"diff.orderFile={os.devnull}", "diff.indentHeuristic=true", "log.follow=false"),
    *("log.showSignature=false", "log.showRoot=true", "i18n.logOutputEncoding=UTF-8"),
)


def environment() -> dict[str, str]:
    """This process's environment, without the variables inherited from a calling Git command."""
    return {name: value for name, value in os.environ.items() if name not in _INHERITED}


def command(args: Iterable[str], settings: Iterable[str]) -> list[str]:
    return ["git", *(part for setting in settings for part in ("-c", setting)), *args]


def run(
    folder: Path,
    *args: str,
    feed: bytes = b"",
    settings: Iterable[str] = (),
    ok: Collection[int] = (0,),
    variables: Mapping[str, str] | None = None,
) -> subprocess.CompletedProcess[bytes]:
    env = environment() | {"GIT_OPTIONAL_LOCKS": "0", **(variables or {})}
    try:
        done = subprocess.run(
            command(args, settings), cwd=folder, input=feed, capture_output=True, env=env, check=False
        )
    except FileNotFoundError:
        raise ForgeError("no-git", "Git was not found.", "Install Git 2.30 or later and put it on PATH.") from None
    if done.returncode not in ok:
        raise failure(args[0], done.stderr or done.stdout)
    return done


def output(folder: Path, *args: str, feed: bytes = b"", variables: Mapping[str, str] | None = None) -> str:
    """Run a command that prints one value, such as the id of an object that it has written."""
    return decode(run(folder, *args, feed=feed, variables=variables).stdout).strip()


def read(
    folder: Path,
    *args: str,
    feed: bytes = b"",
    settings: Iterable[str] = (),
    ok: Collection[int] = (0,),
    variables: Mapping[str, str] | None = None,
) -> bytes:
    """Run a read-only command and return its output."""
    return run(folder, *args, feed=feed, settings=(*_READ_SETTINGS, *settings), ok=ok, variables=variables).stdout


@contextmanager
def start(folder: Path, *args: str, variables: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """Run a read-only command that answers requests on its standard input, until the block ends."""
    env = environment() | {"GIT_OPTIONAL_LOCKS": "0", **variables}
    process = subprocess.Popen(
        command(args, _READ_SETTINGS), cwd=folder, env=env, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
    )
    try:
        yield process
    finally:
        process.communicate()


def failure(name: str, output: bytes) -> ForgeError:
    return ForgeError("git-failed", f"`git {name}` failed: {decode(output).strip()}", "Fix this and try again.")


def decode(output: bytes) -> str:
    return output.decode("utf-8", "replace")


def fields(output: bytes) -> list[str]:
    """The items of `-z` output."""
    return decode(output).split("\0")[:-1]


def nul_separated(items: Iterable[str]) -> bytes:
    """Input for `-z`."""
    return os.fsencode("".join(f"{item}\0" for item in items))


def literal(paths: Iterable[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]
