"""Run a command in a forked process, with a fault at one of its Git calls."""

import subprocess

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


def run_with_fault(repo, args, fault=None, at=None):
    """The command's outcome, and the Git calls it made. The call numbered `at` meets `fault`."""
    calls = repo.root.parent / "git-calls"
    outcome = repo.forked(*args, before=lambda: _intercept_git(repo, calls, fault, at))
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
