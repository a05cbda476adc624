"""An agent that runs a program, such as Claude Code, Codex, aider or a script."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from forge.agents.interface import AgentReply, AgentTask, Conversation, Meter
from forge.agents.keys import plain_output
from forge.agents.program_output import read_output
from forge.agents.prompt_text import quoted, well_formed
from forge.agents.tools import Tools
from forge.model.errors import ForgeError
from forge.store import git
from forge.store.processes import Finished, run_command
from forge.text.display import tokens
from forge.text.redaction import redact

_PLACEHOLDER = re.compile(r"\{(prompt|prompt_file)\}")
_REPEATED_CHARACTERS = 20_000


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
        output = read_output(plain_output(finished.stdout))
        meter.input_tokens += output.input_tokens
        meter.output_tokens += output.output_tokens
        hint = f"Check that the {self.role} agent's command works on its own."
        if output.failure:
            kind = "exit-code" if finished.exit_code else output.failure
            raise meter.failure(kind, f"`{self.flavor}` reported an error: {well_formed(output.text)}", hint)
        if finished.exit_code:
            output_tail = redact(plain_output(finished.stderr).strip() or output.text.strip())[-150:]
            detail = f"`{self.flavor}` exited with {finished.exit_code}" + (f": {output_tail}" if output_tail else ".")
            raise meter.failure("exit-code", detail, hint)
        return output.text

    def _run(self, prompt: str, task: AgentTask, seconds: float) -> Finished:
        placeholders = {name for argument in self.command[1:] for name in _PLACEHOLDER.findall(argument)}
        with tempfile.TemporaryDirectory(prefix="forge-prompt-", ignore_cleanup_errors=True) as temp_folder:
            file = Path(temp_folder, "prompt.md")
            if "prompt_file" in placeholders:
                file.write_text(prompt, "utf-8")
            values = {"prompt": prompt, "prompt_file": str(file)}
            arguments = [_PLACEHOLDER.sub(lambda found: values[found[1]], argument) for argument in self.command[1:]]
            variables = {"FORGE_ROLE": self.role, "FORGE_SESSION": task.session, "PWD": str(task.folder)}
            return run_command(
                [self.command[0], *arguments],
                task.folder,
                environment=git.environment() | variables,
                stdin="" if placeholders else prompt,
                timeout=seconds,
            )
