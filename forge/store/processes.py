"""Start, inspect and stop other processes."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from forge.model.cancellation import POLL_SECONDS, raise_if_cancelled
from forge.model.errors import ForgeError

_GRACE_SECONDS = 2
# Reads a process group id, then waits on a pipe. The pipe closes only if Forge dies; the script then kills the group.
_WATCHDOG = 'read group && { read rest; kill -s KILL -- "-$group"; }'


@dataclass(frozen=True, slots=True)
class Finished:
    exit_code: int | None  # None on timeout; negative if a signal ended the process
    stdout: str
    stderr: str
    seconds: float


def interrupt(process: "subprocess.Popen[bytes]") -> None:
    """Stop Git as Ctrl-C does. With a stronger signal, pre-commit would not restore the user's stashed edits."""
    if sys.platform != "win32":  # on Windows, the console has already sent it Ctrl-C
        process.send_signal(signal.SIGINT)


def is_running(pid: int, started_by: float) -> bool:
    """Whether the process that had `pid` at the time `started_by` still runs."""
    import psutil

    try:
        process = psutil.Process(pid)
        # Start times are only as exact as the clock at boot.
        return process.status() != psutil.STATUS_ZOMBIE and process.create_time() <= started_by + 2
    except psutil.Error:
        return False


def git_runs_in(folder: Path) -> bool:
    import psutil

    for process in psutil.process_iter(["name", "status"]):
        if process.info["name"] in ("git", "git.exe") and process.info["status"] != psutil.STATUS_ZOMBIE:
            with suppress(psutil.Error):
                if Path(process.cwd()).is_relative_to(folder):
                    return True
    return False


def run_command(
    arguments: Sequence[str],
    folder: Path,
    *,
    environment: Mapping[str, str],
    timeout: float,
    stdin: str = "",
    merge_stderr: bool = False,
    keep_bytes: int = 1_000_000,
) -> Finished:
    """Run a program without a shell. Any processes it started are stopped when it ends, for whatever reason.

    Keeps `keep_bytes` of each stream, from its start and its end. Raises `ForgeError` if the program cannot start.
    """
    import tempfile

    started = time.monotonic()
    with tempfile.TemporaryFile() as feed, _kill_when_forge_exits() as adopt:
        feed.write(stdin.encode("utf-8", "replace"))
        feed.seek(0)
        process = _start(arguments, folder, environment, feed, merge_stderr)
        try:
            adopt(process.pid)
            stdout, stderr = (_collect(pipe, keep_bytes) for pipe in (process.stdout, process.stderr))
            exit_code = _wait(process, timeout)
        finally:
            _kill_process_tree(process)
    return Finished(exit_code, stdout(), stderr(), time.monotonic() - started)


def start_detached(arguments: Sequence[str], folder: Path) -> None:
    """Start a program that outlives Forge. It holds none of Forge's streams, so no caller waits for it."""
    null = subprocess.DEVNULL
    subprocess.Popen(arguments, cwd=folder, stdin=null, stdout=null, stderr=null, start_new_session=True)


def _wait(process: "subprocess.Popen[bytes]", timeout: float) -> int | None:
    deadline = time.monotonic() + timeout
    while (left := deadline - time.monotonic()) > 0:
        raise_if_cancelled()
        with suppress(subprocess.TimeoutExpired):
            return process.wait(min(left, POLL_SECONDS))
    return process.poll()


def _start(
    arguments: Sequence[str], folder: Path, environment: Mapping[str, str], feed: IO[bytes], merge_stderr: bool
) -> "subprocess.Popen[bytes]":
    import errno
    import shutil

    program = str(folder / arguments[0]) if os.path.dirname(arguments[0]) else arguments[0]
    try:
        return subprocess.Popen(
            # Windows finds `npm.cmd` only when given its full name.
            [shutil.which(program, path=environment.get("PATH")) or program, *arguments[1:]],
            bufsize=0,
            cwd=folder,
            env={**environment, "PWD": str(folder)},
            stdin=feed,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merge_stderr else subprocess.PIPE,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        is_too_long = getattr(error, "errno", None) == errno.E2BIG
        hint = "Pass long text on standard input." if is_too_long else "Install it, or fix the command."
        reason = getattr(error, "strerror", None) or error
        raise ForgeError("cannot-start", f"`{arguments[0]}` cannot be started: {reason}.", hint) from None


def _collect(pipe: IO[bytes] | None, keep_bytes: int) -> Callable[[], str]:
    """Drain a pipe in the background. The function returned gives its text."""
    import threading

    if pipe is None:
        return str
    kept, head, dropped = bytearray(), keep_bytes // 4, 0

    def drain() -> None:
        nonlocal dropped
        with pipe:
            while chunk := pipe.read(65536):
                kept.extend(chunk)
                excess = max(len(kept) - keep_bytes, 0)
                del kept[head : head + excess]
                dropped += excess

    def text() -> str:
        reader.join(_GRACE_SECONDS)  # a daemon that left the group may keep the pipe open forever
        gap = f"\n[{dropped} bytes left out]\n".encode() if dropped else b""
        return (kept[:head] + gap + kept[head:]).decode("utf-8", "replace").replace("\r\n", "\n")

    reader = threading.Thread(target=drain, daemon=True)
    reader.start()
    return text


def _kill_process_tree(process: "subprocess.Popen[bytes]") -> None:
    """Send SIGTERM, then SIGKILL. Descendants are killed individually too, since some start their own group."""
    import psutil

    descendants = []
    try:
        if process.poll() is None:
            with suppress(psutil.Error):
                descendants = psutil.Process(process.pid).children(recursive=True)
            if sys.platform != "win32":
                with suppress(OSError, subprocess.TimeoutExpired):
                    os.killpg(process.pid, signal.SIGTERM)
                    process.wait(_GRACE_SECONDS)
    finally:  # also on a second Ctrl-C
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.kill()
        process.kill()
        process.wait()


if sys.platform == "win32":

    @contextmanager
    def _kill_when_forge_exits() -> Iterator[Callable[[int], object]]:
        """Use a job object: Windows kills its processes when its last handle closes."""
        import ctypes
        import struct

        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        extended_limits, kill_on_close, set_quota_and_terminate = 9, 0x2000, 0x0101
        limits = struct.pack("16xI", kill_on_close).ljust(144 if sys.maxsize > 2**32 else 112, b"\0")
        kernel.SetInformationJobObject(job, extended_limits, limits, len(limits))

        def adopt(pid: int) -> None:
            handle = ctypes.c_void_p(kernel.OpenProcess(set_quota_and_terminate, False, pid))
            kernel.AssignProcessToJobObject(job, handle)
            kernel.CloseHandle(handle)

        try:
            yield adopt
        finally:
            kernel.CloseHandle(job)

else:

    @contextmanager
    def _kill_when_forge_exits() -> Iterator[Callable[[int], object]]:
        """Start a watchdog that kills the adopted process group even if Forge gets SIGKILL."""
        quiet = subprocess.DEVNULL
        command = ["/bin/sh", "-c", _WATCHDOG]
        with subprocess.Popen(
            command, bufsize=0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
        ) as watchdog:
            try:
                yield lambda pid: watchdog.stdin and watchdog.stdin.write(b"%d\n" % pid)
            finally:
                watchdog.kill()
