import re
from importlib import resources

from jinja2 import Environment, nodes

from forge.model import journal, node, session
from forge.text.translation import chinese, translate
from forge.web.pages.refusals import ASK_THE_OWNER, FALLBACK, WORDING

PAGES = resources.files("forge.web.pages")
CHINESE = chinese()


def test_every_phrase_has_its_chinese():
    templates = (Environment().parse(file.read_text("utf-8")) for file in (PAGES / "templates").iterdir())
    calls = (call for template in templates for call in template.find_all(nodes.Call))
    worded = (call.args[0] for call in calls if getattr(call.node, "name", "") == "t")
    phrases = {phrase.value for phrase in worded if isinstance(phrase, nodes.Const)}
    phrases |= {FALLBACK, ASK_THE_OWNER, *(phrase for pair in WORDING.values() for phrase in pair if phrase)}
    phrases |= {*node.TYPES, *node.STATUSES, *node.DECISION_STATUSES, *node.RELATIONS, *session.SESSION_STATUSES}
    assert {*phrases, *journal.CATEGORIES, *journal.AREAS} - CHINESE.keys() == set()


def test_both_languages_fill_in_the_same_values():
    for english, translated in CHINESE.items():
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", translated))


def test_counts():
    assert [translate("en", "{n} turn|{n} turns", n=n) for n in (1, 1200)] == ["1 turn", "1,200 turns"]
    assert translate("zh", "{n} turn|{n} turns", n=1) == "1 轮"
