"""A baseline for a first `why`: Whoosh with its default settings, over the markdown files and commit messages here.

It is given the two things that any index of this text needs: stems, and pairs of Chinese characters.
"""

import re
import subprocess
import tempfile
from pathlib import Path

from whoosh import analysis, fields, index


def git(*args: str) -> list[str]:
    output = subprocess.run(["git", *args], capture_output=True, check=True).stdout
    return output.decode(errors="replace").split("\0")[:-1]


files, messages = map(Path, git("ls-files", "-z", "*.md")), git("log", "-z", "--format=%B")

with tempfile.TemporaryDirectory() as folder:
    schema = fields.Schema(key=fields.ID(stored=True), body=fields.TEXT(analysis.StemmingAnalyzer()))
    with index.create_in(folder, schema).writer() as writer:
        for number, text in enumerate([*(file.read_text("utf-8") for file in files), *messages]):
            paired = re.sub(r"[一-鿿](?=([一-鿿])?)", lambda found: f" {found[0]}{found[1] or ''} ", text)
            writer.add_document(key=str(number), body=paired)
