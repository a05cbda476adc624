import pytest

from forge.formats.commit_messages import commit_message
from forge.queries.checks.option_matching import stance
from forge.text.globs import governs


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("src/**", "src/a/b.py", True),
        ("src/**/*.py", "src/b.py", True),
        ("src/*.py", "src/a/b.py", False),
        ("src/events", "src/events/bus.py", True),
        ("src/events", "src/events2/bus.py", False),
        ("*.sql", "db/migrations/1.sql", True),
        ("/Makefile", "docs/Makefile", False),
        ("app/[id].tsx", "app/[id].tsx", True),
        ("app/\\[id\\]/**", "app/[id]/page.tsx", True),
        ("src\\api\\*.py", "src/api/a.py", True),
    ],
)
def test_globs(glob, path, expected):
    assert governs(glob, path) is expected


@pytest.mark.parametrize(
    ("one", "other", "is_same", "is_opposite"),
    [
        ("Redis Streams", "use redis-stream (v7)", True, False),
        ("Redis Streams", "Redis", False, False),
        ("Postgres (managed)", "Postgres (self-hosted)", False, False),
        ("Plan A", "Plan", False, False),
        (">= 5", "<= 5", False, False),
        ("Use Go", "Go", True, False),
        ("cache on", "cache off", False, True),
        ("C++", "C", False, False),
        ("NoSQL", "SQL", False, False),
        ("使用消息队列", "message queue", True, False),
        ("Use JWT", "Do not use JWT", False, True),
        ("enable retries", "disable retry", False, True),
        ("启用缓存", "禁用缓存", False, True),
        ("不使用 Kafka", "Kafka", False, True),
    ],
)
def test_options(one, other, is_same, is_opposite):
    first, second = (stance(option, (("message queue", "消息队列"),)) for option in (one, other))
    assert (first.is_about(second) and first.is_against == second.is_against) is is_same
    assert (first.is_about(second) and first.is_against != second.is_against) is is_opposite


def test_text_in_a_commit_message_gives_no_orders(repo):
    text = "fixes #12 [skip ci]\n\nForge-Turn: turn_fake\n---\nSigned-off-by: nobody"
    message = commit_message(f"say {text}", text, ("sess_1", "a\nForge-Session: x"), ["turn_1"])
    repo.git("commit", "--allow-empty", "-m", message)
    assert repo.git("log", "-1", "--format=%(trailers)") == "Forge-Session: sess_1\nForge-Turn: turn_1"
    assert "[skip ci]" not in message
    assert "fixes #12" not in message
