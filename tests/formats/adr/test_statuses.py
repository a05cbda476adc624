import pytest

from tests.formats.adr.records import linked, read

WORDS = {
    "proposed": "Entwurf|Proposée|En revisión|Rascunho|На рассмотрении|승인 대기|provisional|Deferred|postponed",
    "accepted": "Angenommen|Acceptée|Aceptado|Aceito|Принято|승인됨|implementable|Provisionally accepted"
    "|Partly superseded|Superseded in part by ADR-9|Partially superseded by ADR-9|部分被取代|Teilweise ersetzt",
    "rejected": "Verworfen|Refusé|Rechazada|Rejeitado|Отклонено|기각|withdrawn|Abandoned",
    "deprecated": "Veraltet|Obsolète|Obsoleto|Descontinuado|Устарело|폐기됨",
    "superseded": "Ersetzt|Remplacée|Reemplazado|Substituída|Заменено|대체됨|replaced",
}


@pytest.mark.parametrize(("word", "status"), [(w, status) for status, words in WORDS.items() for w in words.split("|")])
def test_status_words(word, status):
    node = read(f"# Queue\n\nStatus: {word}\n")
    assert (node.status, node.problems) == (status, ())


@pytest.mark.parametrize(
    "words",
    [
        "Status|Ersetzt durch ADR-9|Datum|Entscheidung|Gewählte Option|weil|Betrachtete Optionen",
        "Statut|Remplacée par ADR-9|Date|Décision|Option retenue|parce que|Options envisagées",
        "Estado|Reemplazado por ADR-9|Fecha|Decisión|Opción elegida|porque|Opciones consideradas",
        "Situação|Substituída pela ADR-9|Data|Decisão|Opção escolhida|porque|Opções consideradas",
        "Статус|Заменено на ADR-9|Дата|Решение|Выбранный вариант|потому что|Рассмотренные варианты",
        "상태|ADR-9로 대체됨|날짜|결정|선택한 옵션|왜냐하면|고려한 옵션",
    ],
)
def test_records_in_other_languages(words):
    template = '# Queue\n\n## {}\n\n{}\n\n{}: 2024-03-15\n\n## {}\n\n{}: "NATS", {} 1 MB\n\n## {}\n\n- NATS\n- Kafka\n'
    node = read(template.format(*words.split("|")))
    assert (node.status, node.date, linked(node, "superseded_by")) == ("superseded", "2024-03-15", ["ADR-9"])
    assert (node.chose, node.because, [item.option for item in node.over]) == ("NATS", "1 MB", ["Kafka"])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("# Queue\n\nStatus: Parked\n", 3),
        ("---\nstatus: hyväksytty\n---\n# Queue\n", 2),
        ("# Queue\n\n## Status\n\nNicht angenommen\n", 5),
        ("# Queue\n\n| Status | 승인되지 않음 |\n|-|-|\n", 3),
    ],
)
def test_a_status_that_is_not_understood_is_reported(text, line):
    node = read(text)
    assert node.status is None
    assert [(p.code, p.severity, p.line) for p in node.problems] == [("unknown-status", "warning", line)]


@pytest.mark.parametrize(
    "text",
    [
        "## Decision\n\nNATS.",
        "## Status\n\n## Decision\n\nNATS.",
        "Status: -",
        "Status: {status}",
        "Status: proposed | accepted | rejected",
        "## Status\n\nSupersedes ADR-3",
        "## Status\n\n2024-03-15",
        "## Decision\n\nReply with:\n\n- status: the HTTP code",
        "## State\n\nEach worker keeps a cursor.",
        "## Context\n\nJobs.\n\n## Design\n\nA table.\n\nIt is small.\n\n### Status\n\nA column of the job table.",
    ],
)
def test_no_warning_without_a_stated_status(text):
    node = read(f"# Queue\n\n{text}\n")
    assert (node.status, node.problems) == (None, ())


@pytest.mark.parametrize(
    ("title", "status"),
    [("Use FTP (superseded by ADR-9)", "superseded"), ("[Rejected] Use FTP", "rejected"), ("Mail (draft mode)", None)],
)
def test_a_status_in_the_title(title, status):
    assert read(f"# {title}\n").status == status


@pytest.mark.parametrize(
    "remark",
    [
        "Accepted. Extends ADR 4 (which superseded ADR 2).",
        "Accepted. Extends ADR 4 (supersedes ADR 2).",
        "Accepted. Extends ADR 4, itself superseded by ADR 5.",
        "Accepted. Extends ADR 4, which was\nsuperseded by ADR 5.",
        "Accepted\n\nThe old importer was replaced by ADR 5.",
        "Accepted\n\n0004 supersedes 0002\n\n0002 superseded by 0004",
        "Accepted\n\nSuperseded ADR 2.",
        "Accepted\n\nSuperseded by this decision: ADR 2",
        "Accepted\n\n## Links\n\n- [ADR-4](0004-x.md)\n  - Superseded by ADR-5",
        "已接受，基于 ADR-4（已取代 ADR-2）",
        "Accepted\n\nsuperseded_by: null",
    ],
)
def test_remarks_about_other_records_change_nothing(remark):
    node = read(f"# Queue\n\n## Status\n\n{remark}\n")
    assert (node.status, linked(node, "superseded_by"), linked(node, "supersedes")) == ("accepted", [], [])


@pytest.mark.parametrize("name", ["0009-use-nats", "use-nats-7q2m", "Decision/use-nats-7q2m", "ADR-9", "Use NATS"])
@pytest.mark.parametrize("place", ["{}\n\n## Decision\n\nKafka.", "## Decision\n\nKafka.\n\n{}"])
def test_a_superseded_by_key_in_the_body(name, place):
    node = read("# Queue\n\nStatus: accepted\n\n" + place.format(f"superseded_by: {name}\n"))
    assert (node.status, linked(node, "superseded_by")) == ("superseded", [name])
