"""A seeded workspace of any size. Its turns are made by Forge's own formats and committed by `git fast-import`."""

import itertools
import random
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from forge.formats import adr
from forge.formats.commit_messages import commit_message
from forge.formats.session.file import append_turns
from forge.model.node import RejectedOption
from forge.model.session import Parent, Session, Turn, Write
from forge.text.diffs import make_diff
from forge.text.file import TextFile
from forge.text.fingerprints import comparable, hash_lines

OLD_NODE = "ontology/Architecture/node-0.md"  # written once, at the very start
BUSY_NODE = "ontology/Architecture/node-1.md"
STORY = "ontology/UserStory/node-2.md"
GOVERNED_CODE = "src/module-3/main.py"
LONG_SESSION = "Long session"
_TYPES = ("Architecture", "Architecture", "UserStory", "Decision", "TechStack", "DesignSpec", "Decision", "Risk")
_NODE_BYTES = 2000
_START = 1_700_000_000


class Words:
    """Made-up English and Chinese words, as unevenly used as real ones (Zipf's law)."""

    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        syllables = [c + v for c in "bcdfghklmnprstvz" for v in "aeiou"]
        self.english = [
            "".join(chance.choices(syllables, k=chance.randint(2, 3))) + chance.choice("kmnpt") for _ in range(8000)
        ]
        characters = [chr(0x4E00 + 7 * number) for number in range(2000)]
        self.chinese = ["".join(chance.choices(characters, k=2)) for _ in range(8000)]
        self._weights = list(itertools.accumulate(1 / rank for rank in range(1, 8001)))

    def phrase(self, count: int, chinese: bool) -> str:
        words = self._chance.choices(self.chinese if chinese else self.english, cum_weights=self._weights, k=count)
        return ("" if chinese else " ").join(words)

    def paragraph(self, chinese: bool) -> str:
        return "\n".join(self.phrase(12, chinese) + ("。" if chinese else ".") for _ in range(3))


@dataclass
class _Node:
    text: str
    written: str  # as its last turn left it
    turn: str


class _Builder:
    def __init__(self, stream, nodes: int) -> None:
        self._stream = stream
        self._chance = random.Random(nodes)
        self.words = Words(random.Random(0))
        self._nodes: dict[str, _Node] = {}
        self._paths: list[str] = []
        self._commits = 0

    def build(self, nodes: int) -> None:
        """Per ten nodes: two Sessions and twenty commits, of which one is by hand."""
        code = {f"src/module-{number}/main.py": "pass\n" for number in range(200)}
        self._commit("Start", code | {"sessions/.gitattributes": "*.md merge=union\n"})
        long = self._start(LONG_SESSION)
        for number in range(nodes // 5):
            session = self._start(self.words.phrase(4, number % 2 == 1))
            session = self._turn(session, "message", self.words.paragraph(number % 2 == 1))
            for _ in range(5):
                session = self._create(session)
            if number % (nodes // 1000) == 0:
                session = self._rewrite(session, BUSY_NODE)
            elif number % 2:
                session = self._rewrite(session, self._chance.choice(self._paths[3:]))
            else:
                session = self._turn(session, "message", self.words.paragraph(False))
            long = self._turn(long, "message", self.words.phrase(12, number % 2 == 1))
            path = self._chance.choice(self._paths[3:])
            self._nodes[path].text += self.words.phrase(8, False) + "\n"
            self._commit("Edit by hand", {path: self._nodes[path].text})

    def _start(self, title: str) -> tuple[TextFile, Session]:
        name = f"sess_{self._commits:012d}"
        session = Session(name, title, self._now(), f"sessions/{self._now()[:10]}-{self._commits}.md")
        return self._turn((TextFile(), session), "start", title, {"session": name, "title": title})

    def _create(self, session):
        number = len(self._paths)
        kind, chinese = _TYPES[number % len(_TYPES)], self._chance.random() < 0.5
        path, title = f"ontology/{kind}/node-{number}.md", self.words.phrase(4, chinese)
        earlier = self._chance.sample(self._paths, min(number, 3))
        if kind == "Decision":
            over = (RejectedOption(self.words.phrase(2, chinese), self.words.phrase(8, chinese)),)
            affects = tuple(p.removeprefix("ontology/") for p in earlier[:1] if "/Decision/" not in p)
            reason, chosen = self.words.phrase(16, chinese), self.words.phrase(2, chinese)
            draft = adr.Draft(
                title,
                "accepted",
                self._now()[:10],
                reason,
                chosen,
                over,
                affects=affects,
                governs=(f"src/module-{number % 200}/**",),
            )
            text = adr.render_decision(draft, path)
        else:
            rests_on = (
                f"---\ndepends_on: {earlier[0].removeprefix('ontology/')}\n---\n\n"
                if earlier and kind != "UserStory"
                else ""
            )
            text = f"{rests_on}# {title}\n"
        text += "\n## Notes\n\n" + "".join(f"- [see](..{other.removeprefix('ontology')})\n" for other in earlier[1:])
        while len(text.encode()) < _NODE_BYTES - 100:
            text += f"\n{self.words.paragraph(chinese)}\n"
        self._paths.append(path)
        return self._write(session, path, text, title, {"decision": path} if kind == "Decision" else {})

    def _rewrite(self, session, path: str):
        lines = self._nodes[path].text.splitlines()
        lines[-self._chance.randint(1, 12)] = self.words.phrase(12, False)
        return self._write(session, path, "\n".join(lines) + "\n", f"Wrote {path}", {})

    def _write(self, session, path: str, text: str, said: str, data: dict):
        old, new = self._nodes.get(path), comparable(text)
        start = comparable(old.text) if old else []
        prev = (Parent(old.turn, path, make_diff(comparable(old.written), start)),) if old else ()
        write = Write(path, hash_lines(start) if old else None, hash_lines(new), prev, diff=make_diff(start, new))
        self._nodes[path] = _Node(text, text, f"turn_{self._commits:012d}")
        return self._turn(session, "decision" if data else "write", said, data, (write,), {path: text})

    def _turn(self, opened, kind: str, text: str, data=None, writes=(), files=None):
        file, session = opened
        after = tuple(turn.id for turn in session.turns[-1:])
        turn = Turn(
            f"turn_{self._commits:012d}",
            self._now(),
            "Developer",
            kind,
            text,
            after=after,
            writes=writes,
            data=data or {},
        )
        file, session = append_turns(file, session, [turn])
        message = commit_message(f"{kind} {text}", session=(session.id, session.title), turns=[turn.id])
        self._commit(message, (files or {}) | {session.path: file.raw})
        return file, session

    def _now(self) -> str:
        return datetime.fromtimestamp(_START + 600 * self._commits, UTC).isoformat()

    def _commit(self, message: str, files: dict[str, str]) -> None:
        def data(text: str) -> bytes:
            return b"data %d\n%s\n" % (len(text.encode()), text.encode())

        when = _START + 600 * self._commits
        who = f"commit refs/heads/main\ncommitter Developer <developer@example.com> {when} +0000\n"
        changes = (f"M 644 inline {path}\n".encode() + data(text) for path, text in files.items())
        self._stream.write(b"".join([who.encode(), data(message), *changes]))
        self._commits += 1


def build(root: Path, nodes: int) -> None:
    """A bare repository with `nodes` nodes, a fifth as many Sessions, and twice as many commits."""
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", root], check=True)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=root, stdin=subprocess.PIPE) as importing:
        _Builder(importing.stdin, nodes).build(nodes)
    # Packed as a host would serve it.
    subprocess.run(["git", "repack", "-adfq", "--window=5"], cwd=root, check=True)
