"""An agent that runs a program, such as Claude Code, Codex, aider or a script."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from forge.agents.interface import AgentReply, AgentTask, Conversation, Meter
from forge.agents.keys import plain_output
from forge.agents.prompt_text import quoted, well_formed
from forge.agents.tools import Tools
from forge.model.errors import ForgeError
from forge.queries.ask.context import tokens
from forge.store import git
from forge.store.processes import Finished, run_command
from forge.text.redaction import redact

_PLACEHOLDER = re.compile(r"\{(prompt|prompt_file)\}")
_REPEATED_CHARACTERS = 20_000
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


@dataclass(frozen=True)
class CommandAgent:
    role: str
    command: tuple[str, ...]
    model: str | None

    @property
    def flavor(self) -> str:
        return Path(self.command[0]).name.removesuffix(".exe")

    def converse(self, task: AgentTask, meter: Meter, tools: Tools | None) -> Conversation:
        """A program has its own tools and keeps no state, so each call repeats the first prompt and the last reply."""
        earlier: list[str] = []

        def say(message: str) -> AgentReply:
            prompt = "\n\n".join([*earlier, message])
            meter.check_limits(tokens(prompt))
            text = well_formed(self._output(prompt, task, meter))
            repeated = redact(text)[-_REPEATED_CHARACTERS:]
            earlier[:] = [earlier[0] if earlier else message, f"## Your last reply\n\n{quoted(repeated)}"]
            return AgentReply(text)

        return say

    def _output(self, prompt: str, task: AgentTask, meter: Meter) -> str:
        try:
            finished = self._run(prompt, task, meter.seconds_left)
        except ForgeError as error:
            raise meter.failure("unreachable", error.message, error.hint) from None
        if finished.exit_code is None:
            raise meter.timeout()
        text = _unwrapped(plain_output(finished.stdout), meter)
        if finished.exit_code:
            output_tail = redact(plain_output(finished.stderr).strip() or text.strip())[-150:]
            detail = f"`{self.flavor}` exited with {finished.exit_code}" + (f": {output_tail}" if output_tail else ".")
            raise meter.failure("exit-code", detail, f"Check that the {self.role} agent's command works on its own.")
        return text

    def _run(self, prompt: str, task: AgentTask, seconds: float) -> Finished:
        placeholders = {name for argument in self.command[1:] for name in _PLACEHOLDER.findall(argument)}
        with tempfile.TemporaryDirectory(prefix="forge-prompt-", ignore_cleanup_errors=True) as temp_folder:
            file = Path(temp_folder, "prompt.md")
            if "prompt_file" in placeholders:
                file.write_text(prompt, "utf-8")
            values = {"prompt": prompt, "prompt_file": str(file)}
            arguments = [_PLACEHOLDER.sub(lambda found: values[found[1]], argument) for argument in self.command[1:]]
            return run_command(
                [self.command[0], *arguments],
                task.folder,
                environment=git.environment() | {"FORGE_ROLE": self.role, "FORGE_SESSION": task.session},
                stdin="" if placeholders else prompt,
                timeout=seconds,
            )


def _unwrapped(printed: str, meter: Meter) -> str:
    """Claude Code's `--output-format json` wraps the reply and reports usage. Other output is returned unchanged."""
    try:
        envelope = json.loads(printed)
    except (ValueError, RecursionError):
        return printed
    match envelope:
        case {"type": "result", "result": str(text), "usage": dict(usage)}:
            counts = {name: count for name, count in usage.items() if type(count) is int and count > 0}
            meter.input_tokens += sum(counts.get(name, 0) for name in _INPUT_COUNTS)
            meter.output_tokens += counts.get("output_tokens", 0)
            return text
    return printed
