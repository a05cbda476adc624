import time

import pytest

from forge.model.session import Turn
from forge.model.turn_data import TurnKind
from forge.scribe.marked import marked_decisions


def findings(*texts):
    return marked_decisions([Turn(f"turn_{n}", "", "PM", TurnKind.MESSAGE, text) for n, text in enumerate(texts)])


def found(*texts):
    return [(f.chose or f.title, [r.option for r in f.over], f.text) for f in findings(*texts)]


@pytest.mark.parametrize(
    "text",
    [
        "Decision: use SQLite, not Postgres, because it is small",
        "- **Decision:** We will use SQLite instead of Postgres because it is small",
        "RESOLVED: adopt SQLite rather than Postgres, since it is small",
        "#agreed go with SQLite over Postgres because it is small",
        "Fine. So we agreed to use SQLite, not Postgres, because it is small",
        "## Decisions\n\n1. Use SQLite for it\n   - Reason: it is small\n   - Rejected: Postgres\n\n## Next\n- Use it",
    ],
)
def test_a_marked_decision_has_its_options_and_reason(text):
    assert found(text) == [("SQLite", ["Postgres"], "it is small")]


@pytest.mark.parametrize(
    "text",
    [
        "决定：用 SQLite，不用 Postgres，因为够用",
        "【结论】采用 SQLite 而不是 Postgres。原因：够用",
        "那我们决定使用 SQLite，不用 Postgres，因为够用",
    ],
)
def test_in_chinese(text):
    assert found(text) == [("SQLite", ["Postgres"], "够用")]


@pytest.mark.parametrize(
    "text",
    [
        "Have we agreed to use SQLite?",
        "We haven't decided on SQLite",
        "If we decided to use SQLite, it would be simple.",
        "Decision: TBD",
        "Decision: deferred to next week",
        "PROPOSED RESOLUTION: use SQLite",
        "Agreed.",
        "That was a hard decision: nobody liked it",
        "结论：待定",
        "```\nDecision: use SQLite\n```",
        "Conclusion:\n- Architect to write a draft",
        "I don't think we decided to move to GraphQL.",
        "It's not true that we agreed to drop Windows.",
        "Nobody said we decided to use Oracle.",
        "I wish we agreed to use Deno.",
        "Bob claims we decided against Terraform.",
        '"We agreed to use Deno" is wrong.',
        "我不认为我们决定用 Kafka。",
        "谁说我们决定用 Oracle 了。",
        "我们决定不了用哪个。",
        *("Decision: none", "Decision: none yet, see below", "Decision: still open", "Decision: pending legal review"),
        *("Decision: table it until Monday", "Decision: no consensus on the store", "Decision: not yet decided"),
        *("Decision: Action: ask Bob", "We agreed to discuss it later.", "结论：暂无", "结论：下次再议"),
        "## Decisions\n- ~~Adopt Rust~~",
        "## Decisions\n- ~~Adopt Rust~~ (too costly)",
        "## Decisions\n- <del>Adopt Rust</del> Dropped",
        *("~~Decision: use Rust~~", "Decision: ~use Rust~", "~~Fine. We agreed to use Rust.~~"),
        "Decision: use Rust. Actually, scratch that.",
    ],
)
def test_what_is_not_a_decision(text):
    assert found(text) == []


@pytest.mark.parametrize(
    "later",
    [
        ["Actually, scratch that."],
        ["ok", "ok", "ok", "ok", "I withdraw the SQLite decision."],
        ["刚才的决定作废"],
        ["Never mind."],
        ["I take that back"],
        ["Update: scratch that and ask Bob."],
        ["SQLite has one writer.", "OK, scratch that, we need more."],
        ["Lunch at 12?", "Scratch that decision."],
        ["Lunch at 12?", "Forget SQLite."],
        ["The decision to use SQLite is withdrawn."],
        ["撤回 SQLite 的决定。"],
    ],
)
def test_a_withdrawn_decision_is_left_out(later):
    assert found("Decision: ship on Friday", "Decision: use SQLite", *later) == [("Ship on Friday", [], "")]


def test_only_the_last_of_two_opposite_decisions_and_one_of_a_repeated_one_count():
    later = "Decision: use Postgres instead of SQLite"
    assert found("Decision: use SQLite", later, later) == [("Postgres", ["SQLite"], "")]


@pytest.mark.parametrize(
    "sentence",
    [
        *("So, we agreed to use SQLite.", "OK we decided to use SQLite.", "Yesterday we all agreed to use SQLite."),
        *("After a long discussion, we decided to use SQLite.", "Postgres is heavy, so we agreed to use SQLite."),
        *("好的，那我们决定用 SQLite。", "经过讨论，大家一致同意用 SQLite。", "Decision: use SQLite."),
    ],
)
def test_the_quote_is_the_whole_sentence(sentence):
    assert [(f.chose, f.quotes) for f in findings(f"Hello. {sentence}")] == [("SQLite", [sentence])]


@pytest.mark.parametrize(
    ("statement", "over", "reason"),
    [
        ("use Kafka over TLS", [], ""),
        ("send the metrics over UDP", [], ""),
        ("prefer sending metrics over UDP", [], ""),
        ("prefer Kafka over RabbitMQ", ["RabbitMQ"], ""),
        ("use gRPC rather than REST, because of streaming", ["REST"], "streaming"),
        ("use Postgres, not MySQL, and keep backups daily", ["MySQL"], ""),
        ("use Postgres, not MySQL and keep backups daily", ["MySQL"], ""),
        ("use Postgres, not MySQL, which is slow", ["MySQL"], ""),
        ("use Postgres, not MySQL, Bob or Ann will migrate", ["MySQL"], ""),
        ("use Postgres, not MySQL, SQL Server or Oracle", ["MySQL", "SQL Server", "Oracle"], ""),
        ("use Postgres, not sure about the version", [], ""),
        ("use Redis, but not for sessions", [], ""),
        ("do not use MySQL instead of Postgres", [], ""),
        ("用 Postgres，不用 MySQL，每天备份", ["MySQL"], ""),
        ("用 Postgres，不用担心容量", [], ""),
        ("use SQLite\nRejected: : too heavy", [], ""),
        ("use SQLite\nRejected: none", [], ""),
        ("use SQLite\n~~Rejected: Postgres~~", [], ""),
        ("use Postgres, not MySQL. backups are daily", ["MySQL"], ""),
        ("不用加班", [], ""),
        ("use SQLite\nRejected: Postgres because it is heavy", ["Postgres"], ""),
    ],
)
def test_only_clear_alternatives_are_rejected(statement, over, reason):
    assert [each[1:] for each in found(f"Decision: {statement}")] == [(over, reason)]


@pytest.mark.parametrize(
    ("text", "title", "over", "reason"),
    [
        ("Decision: use Caddy, not because it is fast but because it is simple", "Use Caddy", [], "it is simple"),
        ("Decision: use Caddy, not because it is fast", "Use Caddy", [], ""),
        ("决定：用 Caddy，不是因为快，而是因为简单", "用 Caddy", [], "简单"),
        ("We decided not to use MongoDB because we need joins.", "Do not use MongoDB", ["MongoDB"], "we need joins."),
        ("We decided against Terraform.", "Reject Terraform", ["Terraform"], ""),
        ("We decided against using Helm.", "Reject using Helm", ["Helm"], ""),
        ("We agreed to not ship on Friday.", "Do not ship on Friday", [], ""),
        ("We decided not to use Rust yet.", "Do not use Rust yet", [], ""),
        ("我们决定不用 MongoDB。", "不用 MongoDB", ["MongoDB"], ""),
        ("Decision: use ~~Redis~~ Memcached", "Use Memcached", [], ""),
        ("## Decisions\n- ~~Adopt Rust~~ Adopt Go", "Adopt Go", [], ""),
    ],
)
def test_what_is_denied_is_not_proposed(text, title, over, reason):
    assert [(f.title, [r.option for r in f.over], f.text) for f in findings(text)] == [(title, over, reason)]


@pytest.mark.parametrize("layout", ["Decision: {}", "## Decisions\n- {}"])
@pytest.mark.parametrize(
    "statement",
    [
        *("Users can withdraw funds daily", "Open source the SDK", "Table partitioning by month"),
        *("None of the services share a database", "Action Cable for websockets", "Pending orders expire in a day"),
        *("Deferred loading for images", "Postpone the launch to May", "Use Kafka to send events", "待定订单每天清理"),
    ],
)
def test_a_decision_may_contain_a_word_of_doubt(layout, statement):
    titles = [f.title for f in findings("Decision: ship on Friday", layout.format(statement))]
    assert titles == ["Ship on Friday", statement]


@pytest.mark.parametrize(
    "later",
    [
        *(
            "Lunch at 12? never mind, I have a call",
            "Lunch at 12. No, scratch that.",
            "Don't scratch that, it is right.",
        ),
        *(
            "Should we scratch that?",
            "If SQLite is slow, scratch that.",
            "Ignore that warning.",
            "Forget the old logo.",
        ),
        *("Scratch the logo decision.", "I will not withdraw the SQLite decision.", "Users withdraw funds in SQLite."),
        *("Don't go and cancel that decision.", "Nobody said: scratch the SQLite decision."),
        *("另外，旧的优惠券已经作废了。", "刚才那个决定不作废，继续执行。", "不要撤回这个决定。", "SQLite 不作废"),
    ],
)
def test_other_talk_withdraws_nothing(later):
    assert found("Decision: use SQLite", later) == [("SQLite", [], "")]


@pytest.mark.parametrize(
    ("later", "left"),
    [
        ("Scratch the Redis decision, we'll use Memcached.", ["gRPC"]),
        ("Let's cancel the cache decision.", ["gRPC"]),
        ("Scratch that. Scratch that.", ["Redis"]),
        ("Scratch that, Redis costs too much.", ["Redis", "gRPC"]),
        ("We decided against Redis.", ["gRPC", None]),
    ],
)
def test_which_decision_is_withdrawn(later, left):
    talk = ("Decision: use Redis for the cache.", "Decision: use gRPC for services.", later)
    assert [f.chose for f in findings(*talk)] == left


def test_the_opposite_of_a_decision_is_not_a_repeat():
    talk = ("Decision: publish the nightly builds", "We decided not to publish the nightly builds")
    assert findings(*talk)[-1].title == "Do not publish the nightly builds"


def test_many_decisions_are_read_quickly():
    started = time.process_time()
    assert len(findings("\n".join(f"Decision: use store{n} for part {n}, not other{n}" for n in range(600)))) == 600
    assert time.process_time() - started < 2
