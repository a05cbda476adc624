"""Run a command in a forked process, with a fault at one of its Git calls."""

import json
import os
import signal
import subprocess
import tempfile
import traceback
import warnings
from pathlib import Path

from tests.sandbox import Outcome

_KILL_FORGE = "kill -9 $PPID"
# What the shell runs in place of the Git call, which is "$@".
FAULTS = {
    "fails": "echo 'fatal: injected fault' >&2; exit 128",
    "forge-killed": f'"$@"; {_KILL_FORGE}',
    "both-killed": f'touch "$GIT_FOLDER/index.lock"; {_KILL_FORGE}',
    "index-lock": 'touch "$GIT_FOLDER/index.lock"; exec "$@"',
    "ref-locks": 'cd "$GIT_FOLDER"; touch HEAD.lock $(find refs -type f ! -name "*.lock" | sed "s/$/.lock/"); '
    'cd "$OLDPWD"; exec "$@"',
}
KILLED = -signal.SIGKILL


def run_with_fault(repo, args, fault=None, at=None):
    """The command's outcome, and the Git calls it made. The call numbered `at` meets `fault`."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # pytest-xdist has a thread, which the child does not use
        calls, result = Path(folder, "calls"), Path(folder, "result")
        if (child := os.fork()) == 0:
            try:
                tempfile.tempdir = str(repo.root.parent)  # a killed run leaves its scratch worktree
                _intercept_git(repo, calls, fault, at)
                result.write_text(json.dumps(vars(repo.forge(*args))))
            except BaseException:
                result.write_text(json.dumps({"code": 70, "out": "", "err": traceback.format_exc()}))
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        outcome = Outcome(**json.loads(result.read_text())) if result.exists() else Outcome(KILLED, "", "")
        return outcome, calls.read_text().splitlines()


def _intercept_git(repo, log, fault, at):
    start, calls = subprocess.Popen.__init__, []

    def intercepted(self, command, *args, **options):
        if command[0] == "git":
            calls.append(next(word for word in command[1:] if word[0] != "-" and "=" not in word))
            log.write_text("\n".join(calls))
            if len(calls) - 1 == at:
                command = ["sh", "-c", f"GIT_FOLDER='{repo.root / '.git'}'; {FAULTS[fault]}", "sh", *command]
        start(self, command, *args, **options)

    subprocess.Popen.__init__ = intercepted
