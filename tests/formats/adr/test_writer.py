from dataclasses import replace

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from forge.formats.adr import Draft, next_number, render_decision, render_in_folder, skip_reason
from forge.model.node import RejectedOption
from forge.text.display import one_line
from forge.text.names import fold
from tests.formats.adr.layouts import LAYOUTS
from tests.formats.adr.records import document, linked, read, sample_folders

DRAFT = Draft(
    title="Use NATS",
    status="accepted",
    date="2026-04-11",
    because="consumers replay by subject",
    chose="NATS",
    over=(RejectedOption("Redis Streams", "memory-bound retention"), RejectedOption("NATS Streaming")),
    decider="Architect",
    context="See [the Session](../../sessions/a.md).",
    affects=("Architecture/event-bus",),
    governs=("src/bus/**",),
    supersedes=(("docs/adr/0001-old (1).md", "Only a [part]"),),
)
OWN = "ontology/Decision/use-nats-7q2m.md"
NYGARD = "# 7. Queue\n\nDate: 2024-03-15\n\n## Status\n\nAccepted\n\n## Context\n\n## Decision\n"
CHINESE = "# ADR-0007：队列\n\n- 状态：已采纳（2024-03-15）\n- 决策者：产品经理\n\n## 背景\n\n## 决策\n"
JAPANESE = "# ADR-0007: キュー\n\n状態: 採用\n\n## 決定事項\n\n## 各選択肢の長所と短所\n"

FRAGMENTS = [
    *"\n \t#*_`\\\"'“”「」|:：.。,()[]<>&!~-—✅❌aA1",
    *(
        "\n# x\n",
        "```",
        "\n---\n",
        "<script>",
        "<!--",
        "[a](b.md)",
        "[[X]]",
        ", because ",
        "&amp;",
        "**",
        "，因为",
    ),
    *(
        "ADR-3: ",
        "ADR 3 ",
        "1. ",
        "Status",
        "Status: rejected",
        "Date",
        "Decision",
        "Pros",
        "Title",
        "None",
        "队列",
    ),
    *(
        "Supersedes ADR-3",
        "This ADR is superseded by ADR-9",
        " (chosen)",
        "Rejected. ",
        "Option 1",
        "(see below)",
    ),
    *(
        "Bad, because ",
        "Good, because ",
        'Chosen option: "x"',
        "理由：",
        "Alternatives",
        "2020-01-01",
        " {#id}",
    ),
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), min_size=1, max_size=5).map("".join).filter(one_line)
options = st.builds(RejectedOption, texts, st.none() | texts)
drafts = st.builds(
    Draft,
    title=texts,
    status=st.sampled_from(["proposed", "accepted", "rejected", "deprecated", "superseded"]),
    date=st.just("2026-04-11"),
    because=texts,
    chose=st.none() | texts,
    over=st.lists(options, max_size=3, unique_by=lambda item: one_line(item.option)).map(tuple),
    decider=st.none() | texts,
)


def assert_reads_back(draft, path, text):
    node = read(text, path)
    chose = draft.chose and one_line(draft.chose)
    over = [RejectedOption(one_line(item.option), item.reason and one_line(item.reason)) for item in draft.over]
    assert (node.title, node.status, node.date) == (one_line(draft.title), draft.status, draft.date), text
    assert (node.chose, node.because) == (chose, one_line(draft.because)), text
    assert list(node.over) == [item for item in over if fold(item.option) != fold(chose or "")], text
    assert (linked(node, "affects"), node.governs) == (list(draft.affects), list(draft.governs))
    assert len(linked(node, "supersedes")) == len(draft.supersedes), text
    assert not node.problems
    assert skip_reason(path, document(text)) is None


@settings(
    max_examples=200,
    derandomize=True,
    database=None,
    phases=[Phase.generate],
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(drafts, st.sampled_from([None, None, NYGARD, CHINESE, JAPANESE]))
def test_any_text_stays_text_and_reads_back(draft, model):
    if model:
        path, text = render_in_folder(draft, "docs/adr", {"docs/adr/0007-queue.md": document(model)})
    else:
        path, text = OWN, render_decision(draft, OWN)
    assert_reads_back(draft, path, text)
    tokens = MarkdownIt("commonmark").enable("table").parse(document(text).body)
    kinds = {token.type for block in tokens for token in (block, *(block.children or ()))}
    assert not kinds & {"html_block", "html_inline", "fence", "code_inline", "link_open", "hr", "table_open"}
    assert [token.tag for token in tokens if token.type == "heading_open"].count("h1") == 1


def test_own_records_are_madr():
    text = render_decision(DRAFT, OWN)
    assert_reads_back(DRAFT, OWN, text)
    assert text.startswith("---\nstatus: accepted\ndate: 2026-04-11\ndecision-makers: Architect\n")
    assert '## Decision Outcome\n\nChosen option: "NATS", because consumers replay by subject\n' in text
    assert "### Redis Streams\n\n* Bad, because memory-bound retention\n" in text
    assert linked(read(text, OWN), "supersedes") == ["../../docs/adr/0001-old (1).md"]


def test_an_option_given_twice_is_one_with_both_reasons():
    draft = replace(DRAFT, over=(RejectedOption("Kafka", "heavy"), RejectedOption("Kafka", "slow")))
    assert read(render_decision(draft, OWN)).over == (RejectedOption("Kafka", "heavy; slow"),)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ([], "0001-use-nats.md"),
        (["0003-a.md", "0003-b.md", "old/0009-c.md"], "0010-use-nats.md"),
        (["ADR-9.md", "ADR-10.md"], "ADR-11.md"),
        (["adr007_a_b.md"], "adr008_use_nats.md"),
        (["0007-a.md", "0007-a.ja.md"], "0008-use-nats.md"),
        (["20230101-a.md"], "20260411-use-nats.md"),
        (["2023-01-01-a.md", "2026-04-11-use-nats.md"], "2026-04-11-use-nats-2.md"),
        (["queue.md"], "use-nats.md"),
    ],
)
def test_file_names_follow_the_folder(names, expected):
    existing = {f"adr/{name}": document(NYGARD) for name in names}
    assert render_in_folder(DRAFT, "adr", existing)[0] == f"adr/{expected}"


def test_next_number_ignores_dates_and_gaps():
    assert next_number([]) == 1
    assert next_number(["a/0002-x.md", "a/ADR-12.md", "a/20230101-x.md", "a/README.md"]) == 13


@pytest.mark.parametrize(
    ("model", "opening"),
    [
        (NYGARD, "# 8. Use NATS\n\nDate: 2026-04-11\n\n## Status\n\nAccepted\n\n## Decision\n"),
        (
            CHINESE,
            "# ADR-0008：Use NATS\n\n- 状态：已采纳（2026-04-11）\n- 决策者：Architect\n\n## 决策\n",
        ),
        (JAPANESE, "# ADR-0008: Use NATS\n\n状態: 採用\n\n日付: 2026-04-11\n\n## 検討した選択肢\n"),
    ],
)
def test_dialect_and_language_follow_the_folder(model, opening):
    draft = replace(DRAFT, affects=(), governs=(), supersedes=(), context="")
    assert render_in_folder(draft, "adr", {"adr/0007-queue.md": document(model)})[1].startswith(opening)


@pytest.mark.parametrize("model", LAYOUTS)
def test_every_layout_can_be_continued(model):
    assert_reads_back(DRAFT, *render_in_folder(DRAFT, "docs/adr", {"docs/adr/0007-queue.md": document(model)}))


def test_real_folders_can_be_continued(sample_data):
    for existing in sample_folders(sample_data):
        for draft in (DRAFT, replace(DRAFT, status="proposed", chose=None)):
            path, text = render_in_folder(draft, "docs/adr", existing)
            assert_reads_back(draft, path, text)
            assert read(text, path).number == next_number(existing)
