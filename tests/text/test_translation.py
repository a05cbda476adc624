import re
from pathlib import Path

import pytest
from jinja2 import Environment, nodes

import forge
from forge.model import journal, node, session
from forge.reports.retro import patterns
from forge.text.translation import PLACEHOLDER, chinese, phrases_in, translate
from forge.text.translation.sentences import FILES, translate_sentences
from forge.web.pages.refusals import ASK_THE_OWNER, FALLBACK, WORDING

SOURCE = Path(forge.__file__).parent


def test_every_phrase_has_its_chinese():
    files = [*SOURCE.glob("web/pages/templates/*"), *SOURCE.glob("reports/templates/*")]
    calls = (call for file in files for call in Environment().parse(file.read_text("utf-8")).find_all(nodes.Call))
    worded = (call.args[0] for call in calls if getattr(call.node, "name", "") == "t")
    phrases = {phrase.value for phrase in worded if isinstance(phrase, nodes.Const)}
    phrases |= {FALLBACK, ASK_THE_OWNER, *(phrase for pair in WORDING.values() for phrase in pair if phrase)}
    phrases |= {*node.TYPES, *node.STATUSES, *node.DECISION_STATUSES, *node.RELATIONS, *session.SESSION_STATUSES}
    phrases |= {*journal.CATEGORIES, *journal.AREAS, *journal.SEVERITIES}
    phrases |= {*patterns._FOR_AREA.values(), patterns._FOR_A_LESSON, patterns._FOR_A_STEP}
    starters = re.findall(r"(?m)^## (.*)\n\n.*\n\n- (.*)", (SOURCE / "reports/retro/patterns.md").read_text("utf-8"))
    assert {*phrases, *(text for pair in starters for text in pair)} - chinese().keys() == set()


def test_no_phrase_is_translated_twice():
    names = [file.name for file in (SOURCE / "text/translation/zh").iterdir()]
    phrases = [phrase for name in names for phrase in phrases_in(name)]
    assert {phrase for phrase in phrases if phrases.count(phrase) > 1} == set()


def test_both_languages_fill_in_the_same_values():
    for english, translated in chinese().items():
        assert set(re.findall(PLACEHOLDER, english)) == set(re.findall(PLACEHOLDER, translated))


def test_counts():
    assert [translate("en", "{n} turn|{n} turns", n=n) for n in (1, 1200)] == ["1 turn", "1,200 turns"]
    assert translate("zh", "{n} turn|{n} turns", n=1) == "1 轮"


def test_forge_still_words_each_sentence_that_way():
    """A sentence may be built from parts, so one source file need only have all but one of its words."""
    sources = [set(re.findall("[a-z]+", file.read_text("utf-8").lower())) for file in SOURCE.rglob("*.py")]
    for phrase in (phrase for name in FILES for phrase in phrases_in(name)):
        words = set(re.findall("[a-z]+", re.sub(PLACEHOLDER, " ", phrase.split("|")[0]).lower()))
        assert any(len(words - source) <= 1 for source in sources), phrase


@pytest.mark.parametrize(
    ("english", "translated"),
    [
        ("Wrote Architecture/auth.md (Tokens)", "写入了 Architecture/auth.md (Tokens)"),
        ("Wrote the introduction", "Wrote the introduction"),
        ("1 decision, 2 nodes, 0 risks", "1 项决策，2 个节点，0 项风险"),
        ("The test gate: `make` failed with exit code 2", "test 门禁：`make` 失败，退出码 2"),
        (
            "The step test gave “fail” · steps.test.on · Changed a.py",
            "步骤 test 的结果是“未通过” · steps.test.on · 修改了 a.py",
        ),
        ("There is no Session “v1. Try again. {n}”. Try again.", "没有会话“v1. Try again. {n}”。请重试。"),
        ("Something new. Try again. And more.", "Something new. 请重试。And more."),
        ("Accepted “done”", "采纳了“done”"),
    ],
)
def test_sentences_keep_the_users_words(english, translated):
    assert translate_sentences("zh", english) == translated
    assert translate_sentences("en", english) == english
