import time

import pytest

from tests.formats.adr.records import read, rejected


def options(text):
    return rejected(read(f"# Queue\n\n{text}\n"))


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("We considered Kafka, but it needs a JVM.", "it needs a JVM."),
        ("We also looked at using Kafka, but it needs a JVM.", "it needs a JVM."),
        ("We decided against Kafka because it needs a JVM.", "it needs a JVM."),
        ("Kafka was ruled out because it needs a JVM.", "it needs a JVM."),
        ("Kafka was considered but needs a JVM.", "needs a JVM."),
        ("We will not use Kafka, since it needs a JVM.", "it needs a JVM."),
        ("We chose it over Kafka.", None),
        ("It runs on each host, rather than Kafka.", None),
        ("Instead of Kafka, it carries all events.", None),
        ("We will replace Kafka with it.", None),
        ("不采用 Kafka，因为太重。", "太重。"),
        ("不用 Kafka：太重。", "太重。"),
        ("选择它而不是 Kafka。", None),
        ("放弃 Kafka。", None),
        ("Kafka は採用しない。", None),
    ],
)
def test_a_sentence_in_the_decision(sentence, reason):
    assert options(f"## Decision\n\nWe will use NATS. {'' if sentence.isascii() else '。'}{sentence}") == [
        ("Kafka", reason)
    ]


def test_a_name_that_starts_like_the_chosen_one():
    assert options("## Decision\n\nWe will use Cloudflare instead of CloudFront.") == [("CloudFront", None)]


def test_several_names_in_one_sentence():
    found = options("## Context\n\nWe evaluated Kafka, Pulsar and Amazon SQS, but they cost too much.")
    assert found == [(name, "they cost too much.") for name in ("Kafka", "Pulsar", "Amazon SQS")]


@pytest.mark.parametrize(
    "text",
    [
        "## Context\n\nWe weighed two options:\n\n1. Kafka: heavy\n2. NATS: small\n\n## Decision\n\nUse NATS.",
        "## Context\n\nAlternatives:\n\n- **Kafka**: heavy\n- **NATS**: small\n\n## Decision\n\nUse NATS.",
        "## 背景\n\n需要队列。候选：Kafka（heavy）、NATS（small）。\n\n## 决策\n\n采用 NATS。",
        "## Decision\n\nUse NATS.\n\n**Alternatives considered**: Kafka (heavy)",
        "## Decision\n\nUse NATS.\n\nRejected: Kafka (heavy)",
        "## Decision\n\nUse NATS.\n\n### Why not Kafka?\n\nheavy",
        "## Decision\n\nUse NATS.\n\n### Alternative: Kafka\n\n- heavy",
        "## Decision\n\nUse NATS.\n\n## Alternatives\n\n### Kafka\n\nheavy\n\n### Trade-offs\n\nFew.",
    ],
)
def test_lists_and_headings_in_other_places(text):
    assert options(text) == [("Kafka", "heavy")]


def test_reasons_given_in_a_section_of_their_own():
    found = options(
        "## Decision\n\nThe server pushes it.\n\n## Alternatives\n\n- Poll every minute.\n- Send a nightly mail."
        "\n- Keep a socket open.\n\n## Why Alternatives Were Rejected\n\nPolling wastes battery. Nightly mail is late."
    )
    assert found == [("Poll every minute", "Polling wastes battery."), ("Send a nightly mail", "Nightly mail is late.")]


@pytest.mark.parametrize(
    "rest",
    [
        "We dropped it for these reasons:\n\n- Higher cost\n- Slow restarts",
        "- Higher cost\n- Slow restarts",
        "That would take these steps:\n\n1. Order servers\n2. Train the team",
        "It has these limitations:\n\n### Higher cost\n\n### Slow restarts",
    ],
)
def test_reasons_and_steps_are_not_options(rest):
    assert options(f"## Alternatives\n\nWe looked at Kafka.\n\n{rest}") == [("Kafka", None)]


@pytest.mark.parametrize(
    "text",
    [
        "## Alternatives\n\n- The bill would double.\n- Nobody has run it before.",
        "## Decision\n\nUse NATS.\n\n- Rejected: Too costly, needs a rewrite",
        "## Decision\n\nUse NATS.\n\nA late reply is logged rather than retried. A bad request is rejected.",
        "## Decision\n\nUse NATS. If it fails we will not use retries.",
        "## Context\n\nWe considered NATS, but feared its youth.\n\n## Decision\n\nUse NATS.",
        "## Context\n\nWe considered several tools, but had little time. Clients poll instead of waiting.",
        "## Context\n\nThe client has these options:\n\n- timeout\n- retries\n\n## Decision\n\nKeep the timeout.",
        "## Context\n\nAlternatives:\n\n- Poll: slow\n- Push: fast\n\n## Decision\n\nThe server tells its clients.",
        "## Decision\n\nUse NATS.\n\n## Consequences\n\nWe will read logs instead of dashboards.",
        "## 决策\n\n重点是速度而非成本，不用担心。",
    ],
)
def test_text_that_rejects_no_option(text):
    assert options(text) == []


@pytest.mark.parametrize("unit", ["we considered ", "instead of a, ", "选用而非", "は、", "options: ", "a (b) "])
def test_repetitive_prose_is_read_quickly(unit):
    paragraphs = f"{unit * (590 // len(unit))}.\n\n" * 50 + unit * 20_000
    started = time.process_time()
    options(f"## Context\n\n{paragraphs}\n\n## Decision\n\n{paragraphs}\n\n## Alternatives\n\n{paragraphs}")
    assert time.process_time() - started < 10
