import re

from tests.relay.crew import BAD, GOOD, Crew

BUS = "Architecture/bus.md"


def said(page):
    return re.findall(r'<p class="said">([^<]*)', page.source)


def test_forges_turns_are_chinese_and_peoples_words_are_kept(web, talking):
    workspace = talking.workspace
    workspace.write_node(BUS, text="一。")
    workspace.write_node(BUS, text="二。", message="Changed retention to 30 days")
    workspace.say(f"Wrote {BUS}")
    workspace.move_node(BUS, "Architecture/queue.md")
    session = workspace.pause_session().id
    before = talking.snapshot()
    assert said(web.get(f"/sessions/{session}", lang="zh"))[1:] == [
        f"写入了 {BUS}",
        "Changed retention to 30 days",
        f"Wrote {BUS}",
        f"将 {BUS} 移至 Architecture/queue.md",
        "会话状态：已暂停",
    ]
    assert "没有节点“nothing”。" in web.get("/nodes/nothing", 404).text
    assert talking.snapshot() == before


def test_every_step_and_stop_of_a_run_is_chinese(web, repo, tmp_path):
    crew = Crew(repo, tmp_path / "crew")
    crew.script(code=[BAD, GOOD])
    session = crew.run(code=3)["session"]
    repo.json("approve")
    turns = web.get(f"/sessions/{session}", lang="zh").source.split('<li class="turn')
    own = [turn for turn in turns if re.search('data-kind="(step|run-state|approval|note)"', turn)]
    assert len(own) > 8
    for turn in own:
        assert re.search('<p class="said">[^<]*[\u4e00-\u9fff]', turn), turn
    assert "让编码智能体在交接前先运行门禁命令" in web.get(f"/retro/{session}").text


def test_the_reports_of_a_chinese_session_are_chinese(repo):
    workspace = repo.workspace
    workspace.new_session("成本告警")
    workspace.decide("用邮件", "财务不看群")
    workspace.note("error", "测试超时", evidence=["class:timeout"])
    reports = [workspace.retro_markdown(retro) for retro in (workspace.retro_session(), workspace.retro_window())]
    for report in [repo.read(workspace.write_prd().paths[0]), *reports]:
        prose = re.sub(r"`[^`]*`|\[[^]]*\]\([^)]*\)", "", report)
        names = {"Developer", repo.root.name, "PRD", "token", "class", "timeout", "native"}
        assert set(re.findall("[A-Za-z]+", prose)) <= names, report


def test_a_folders_own_name_is_not_translated(web, repo):
    repo.write("ontology/Architecture/security/keys.md", "# Keys\n")
    assert "security" in web.get("/ontology/ontology/Architecture/security", lang="zh").source.partition("<h1>")[2][:20]


def test_a_decision_with_no_chosen_option_is_shown_without_the_records_english_frame(web, talking):
    talking.workspace.write_node(BUS, text="事件总线。")
    talking.workspace.decide("改用 gRPC", "延迟更低", status="proposed", nodes=[BUS])
    text = web.get("/inbox", lang="zh").text
    assert ("延迟更低" in text, "相关决策" in text, "because" in text) == (True, True, False)


def test_the_frame_of_forges_own_decision_is_chinese(web, talking):
    made = talking.workspace.decide("用飞书", "大家都在用", chose="飞书", over=["邮件: 没人看"])
    prose = web.get(f"/nodes/{made.decision}", lang="zh").source.partition('<div class="prose">')[2]
    words = re.sub("<[^>]*>", "", prose.partition("</article>")[0]).replace("Cost alerts", "")
    assert "选定方案：“飞书”，因为大家都在用" in words
    assert re.findall("[A-Za-z]+", words) == []
