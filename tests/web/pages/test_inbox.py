BUS = "ontology/Architecture/bus.md"


def test_a_pasted_meeting_becomes_a_decision_and_a_node(web, talking):
    session = f"/sessions/{talking.workspace.status().session}"
    web.post(
        session, do="minutes", minutes="PM: Costs rise.\r\nArchitect: Decision: use <b>SQLite</b> because it is small"
    )
    web.post(session, do="distill")
    page = web.get("/inbox")
    assert "Architect" in page.text and "<b>SQLite" not in page.source
    form = {"ref": page.field("ref"), "held": page.field("held"), "do": "accept"}
    assert "Rows." in web.post("/inbox", 422, **form, text="Rows.").text
    web.post("/inbox", **form, node="Architecture/bus", section="Storage", text="Rows.")
    assert "Rows." in talking.read(BUS) and "Nothing is waiting" in web.get("/inbox").text


def test_only_proposing_waits_and_marks_the_node(web, decided, repo):
    fields = {"title": "Batch sends", "because": "cost", "node": BUS, "section": "Transport", "text": "Batched."}
    form = web.post(f"/decide/{decided.session}", **fields, do="show")
    web.post(f"/decide/{decided.session}", **fields, shown=form.field("shown"), status="proposed")
    assert "Batched." not in repo.read(BUS)
    assert "A proposal about this node is pending: Batch sends" in web.get(f"/nodes/{BUS}").text
    page = web.get("/inbox")
    web.post(
        "/inbox",
        ref=page.field("ref"),
        held=page.field("held"),
        do="accept",
        node="Architecture/bus.md",
        section="Transport",
        text="Batched.",
    )
    assert "Batched." in repo.read(BUS)
