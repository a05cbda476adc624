import json
import sys

import pytest

_SCRIPT = """
import pathlib, sys
folder = pathlib.Path(sys.argv[1])
number = len(list(folder.glob("prompt-*")))
(folder / f"prompt-{number:03}").write_bytes(sys.stdin.buffer.read())
replies = sorted(folder.glob("reply-*"))
sys.stdout.buffer.write(replies[min(number, len(replies) - 1)].read_bytes())
"""


class ScriptedScribe:
    """A command agent that gives these replies in turn, and then repeats the last."""

    def __init__(self, folder):
        self.folder = folder

    def replies(self, *replies):
        for file in self.folder.iterdir():
            file.unlink()
        for number, reply in enumerate(replies):
            (self.folder / f"reply-{number:03}").write_text(
                reply if isinstance(reply, str) else json.dumps(reply), "utf-8"
            )

    @property
    def prompts(self):
        return [file.read_text("utf-8") for file in sorted(self.folder.glob("prompt-*"))]


@pytest.fixture
def agent(tmp_path, personal_config):
    (folder := tmp_path / "agent").mkdir()
    command = [sys.executable, "-S", "-c", _SCRIPT, str(folder)]
    personal_config.write_text(f"[agents.default]\ncommand = {json.dumps(command)}\n")
    return ScriptedScribe(folder)
