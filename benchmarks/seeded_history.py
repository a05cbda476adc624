"""A seeded repository that has never used Forge: only code, and commit messages as long as real ones."""

import random
import subprocess
from pathlib import Path

from benchmarks.seeded_workspace import Words

_FILES = 2000
_MEAN_BODY_WORDS = 70


def build(root: Path, commits: int) -> None:
    """A bare repository. One message in five is Chinese, and each commit changes one to four files."""
    chance, words = random.Random(commits), Words(random.Random(0))
    paths = [f"src/{words.english[number % 40]}/{words.english[100 + number]}.py" for number in range(_FILES)]
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", root], check=True)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=root, stdin=subprocess.PIPE) as importing:
        for number in range(commits):
            chinese, length = number % 5 == 0, int(chance.expovariate(1 / _MEAN_BODY_WORDS))
            body = "\n".join(words.phrase(10, chinese) for _ in range(round(length / 10)))
            lines = [
                "commit refs/heads/main",
                f"committer Developer <developer@example.com> {1_400_000_000 + 3000 * number} +0000",
                f"data <<END\n{words.phrase(7, chinese)}\n\n{body}\nEND",
                *(
                    f"M 644 inline {p}\ndata <<END\nn = {number}\nEND"
                    for p in chance.sample(paths, chance.randint(1, 4))
                ),
            ]
            importing.stdin.write("\n".join([*lines, ""]).encode())
    subprocess.run(["git", "repack", "-adq"], cwd=root, check=True)
