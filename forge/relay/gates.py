"""Gate commands: track which ones the user has approved, and run them without the user's credentials."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from forge.agents.keys import key_variables, plain_output
from forge.agents.prompt_text import without_middle
from forge.config import TEAM_FILE, personal_file, personal_settings
from forge.index.project import Project
from forge.relay.driver import Driver, Stop
from forge.relay.workflows.model import Step
from forge.store import git
from forge.store.processes import run_command
from forge.store.repo import Repo
from forge.store.state import changing_shared, load_shared
from forge.text.names import field_name
from forge.text.redaction import redact, redact_values

Command = list[str]

_DEFAULT_TIMEOUT_SECONDS = 900
_OUTPUT_CHARACTERS = 12_000
_CREDENTIAL = (
    r"(?i)(?:.*_)?(?:(?:api)?key|token|secret|credentials?|pat|askpass|auth_sock)(?:_.*)?"
    r"|GIT_CONFIG_(?:COUNT|VALUE_\d+|PARAMETERS)"
)


class Verdict(NamedTuple):
    exit_code: int | None  # None when time ran out
    output: str


def command_of(project: Project, step: Step) -> Command:
    """The gate's command, or an empty list if the team has not set one."""
    return list(project.settings.gates.get(field_name(step.gate), ()))


def unapproved(project: Project, steps: Iterable[Step]) -> list[Command]:
    approved = _approved(project)
    commands = {shlex.join(command): command for step in steps if (command := command_of(project, step))}
    return [command for line, command in commands.items() if line not in approved]


def allow(project: Project, steps: Iterable[Step], shown: Sequence[Command] | None) -> None:
    """Approve these steps' commands: those `shown`, or else all. Stored per clone and user, outside the tree."""
    new = [shlex.join(c) for c in unapproved(project, steps) if shown is None or redact_values(c) in shown]
    if new:
        with changing_shared(project.repo, "gates") as by_user:
            by_user[str(personal_file())] = [*_approved(project), *new]
    for line in new:
        project.listener.notice(f"Approved for you in this clone: the gate `{redact(line)}`.")


def ready_gates(driver: Driver, steps: Sequence[Step]) -> list[tuple[Step, Command]]:
    """Each step with its command. Raises `Stop` unless every command is set and approved."""

    def commands(project: Project) -> list[tuple[Step, Command]]:
        for step in steps:
            if not command_of(project, step):
                hint = (
                    f'Add `[gates]` and a line such as `{step.gate} = ["pytest", "-q"]` to {TEAM_FILE}, '
                    "commit it, then `forge run`."
                )
                reason = f"The {step.gate} gate has no command"
                raise Stop("waiting", reason, hint, field=f"gates.{step.gate}", waits_for="changes")
            if missing := [name for name in command_of(project, step)[1:] if _is_uncommitted_file(project.repo, name)]:
                hint = "A fresh checkout lacks it. Commit it, or delete it if the gate writes it; then `forge run`."
                reason, field = f"The {step.gate} gate names a file that is not committed", f"gates.{step.gate}"
                raise Stop("waiting", reason, hint, field=field, detail=missing[0], waits_for="changes")
        if driver.yes:
            allow(project, steps, None)
        if waiting := unapproved(project, steps):
            hint = "If it is safe to run on this machine, `forge approve`; if not, `forge run --cancel`."
            reason, detail = "A gate command needs your approval", "; ".join(map(shlex.join, waiting))
            raise Stop("waiting", reason, hint, detail=detail, waits_for="gate-approval", gates=waiting)
        return [(step, command_of(project, step)) for step in steps]

    return driver.client.read(commands)


def time_limit(step: Step) -> float:
    return step.timeout or _DEFAULT_TIMEOUT_SECONDS


def run_gate(repo: Repo, step: Step, command: Command, folder: Path) -> Verdict:
    if os.path.dirname(command[0]) and _is_uncommitted_file(repo, command[0]):  # such as .venv/bin/pytest
        command = [str(repo.checkout / command[0]), *command[1:]]
    named = key_variables(personal_settings())
    environment = {
        name: value
        for name, value in git.environment().items()
        if name not in named and not re.fullmatch(_CREDENTIAL, name)
    }
    seconds = time_limit(step)
    done = run_command(command, folder, environment=environment, timeout=seconds, merge_stderr=True)
    output = redact(plain_output(done.stdout)).replace(str(folder), ".").strip("\n")
    output = without_middle(output, _OUTPUT_CHARACTERS)
    return Verdict(done.exit_code, output + f"\n[ended after {seconds} seconds]" * (done.exit_code is None))


def _is_uncommitted_file(repo: Repo, name: str) -> bool:
    """Whether `name` is a file in the user's worktree that a fresh checkout lacks."""
    path = posixpath.normpath(name)
    return not os.path.isabs(name) and os.path.isfile(repo.checkout / name) and not repo.stored([f"HEAD:{path}"])[0]


def _approved(project: Project) -> list[str]:
    lines = load_shared(project.repo, "gates").get(str(personal_file()))
    return lines if isinstance(lines, list) else []
