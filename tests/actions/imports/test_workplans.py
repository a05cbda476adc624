import codecs

import pytest

PLAN = """\
---
id: WP-7
type: workplan
title: Cost alerts
team: platform
---

## Sum the spend

### Details

```task
id: T1
status: todo  # soon
priority: high
estimate: 0011
```

## 发送邮件

```task
id: T2
status: "in-progress"
note: not: YAML
```

## How to write a task

````markdown
```task
id: T9
```
````
"""


def listed(repo, *args):
    return [(task["id"], task["status"]) for task in repo.json("task", "list", *args)["tasks"]]


@pytest.fixture
def planned(repo):
    repo.write("plans/alerts.md", PLAN)
    repo.json("import", "workplan", "plans")
    return repo


def test_a_workplan_in_the_repository_is_read_in_place(planned):
    first, second = planned.json("task", "list")["tasks"]
    assert (first["title"], first["priority"], first["fields"]["estimate"]) == ("Sum the spend", "high", "0011")
    assert (second["title"], second["priority"], second["path"]) == ("发送邮件", None, "plans/alerts.md")
    assert planned.json("session", "show", first["session"])["title"] == "Cost alerts"
    assert listed(planned, "--status", "In_Progress") == [("T2", "in-progress")]
    assert (planned.git("status", "--porcelain"), planned.json("status")["session"]) == ("", None)


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("status", "Status").replace("id:", "ID:").replace("`task", "`Task").encode(),
        lambda text: text.replace("\n```", "\n~~~", 4).encode(),
    ],
)
def test_set_changes_one_line_however_the_file_was_saved(repo, saved):
    file = repo.write("plan.md", saved(PLAN))
    repo.json("import", "workplan", "plan.md")
    done = repo.json("task", "set", "t1", "status=done")
    repo.json("task", "set", "T2", "status=blocked")
    assert file.read_bytes() == saved(PLAN.replace("todo", "done").replace("in-progress", "blocked"))
    assert repo.json("who-wrote", "plan.md")["session"] == done["session"]
    assert repo.json("import", "workplan", "plan.md")["sessions"][0]["commit"] is None


def test_a_block_in_a_list_keeps_its_indentation(repo):
    text = "## One\n\n- item\n\n  ```task\n  id: T1\n  status: todo\n  ```\n"
    repo.write("plan.md", text)
    repo.json("import", "workplan", "plan.md")
    repo.json("task", "set", "T1", "status=done", "owner=PM")
    assert repo.read("plan.md") == text.replace("todo", "done\n  owner: PM")


def test_a_value_stays_text(planned):
    value = "a: b # c\n```\n---"
    assert planned.json("task", "set", "T1", f"why={value}")["tasks"][0]["fields"]["why"] == "a: b # c ``` ---"
    assert planned.json("task", "set", "T1", f"why={value}")["commit"] is None
    assert len(listed(planned)) == 2


def test_set_leaves_the_current_session_and_can_be_undone(planned):
    current = planned.json("session", "new", "Other work")["id"]
    done = planned.json("task", "set", "T1", "status=done")
    assert planned.json("status")["session"] == current != done["session"]
    planned.json("undo", done["turn"])
    assert planned.read("plans/alerts.md") == PLAN
    assert planned.json("task", "set", "T1", "status=done", "--session", current)["session"] == current


def test_hand_edits_show_at_once_and_importing_again_updates(planned):
    planned.write("plans/alerts.md", PLAN.replace("todo", "done").replace("Cost alerts", "Alerts"))
    assert listed(planned, "--status", "done") == [("T1", "done")]
    planned.json("import", "workplan", "plans/alerts.md")
    assert [session["title"] for session in planned.json("session", "list")["sessions"]] == ["Alerts"]
    assert planned.git("status", "--porcelain") == ""


def test_a_moved_file_is_followed_and_a_deleted_one_told_of(planned):
    planned.git("mv", "plans/alerts.md", "alerts.md")
    planned.commit()
    assert len(listed(planned)) == 2
    (planned.root / "alerts.md").unlink()
    outcome = planned.forge("task", "list", "--json")
    assert outcome.json["tasks"] == []
    assert "WP-7" in outcome.err


def test_an_outside_file_is_copied_and_updates_keep_what_was_set(repo, tmp_path):
    outside = tmp_path / "plan.md"
    outside.write_bytes(PLAN.encode())
    assert repo.json("import", "workplan", str(outside))["sessions"][0]["file"] == "workplans/wp-7.md"
    repo.json("task", "set", "T1", "status=done")
    repo.json("task", "set", "T2", "status=done")
    for path in (str(outside), "workplans"):
        assert repo.json("import", "workplan", path)["sessions"][0]["commit"] is None
    assert outside.read_bytes() == PLAN.encode()
    for status in ("todo", "blocked"):
        added = f"\n## More\n\n```task\nid: T3\nstatus: {status}\n```\n"
        outside.write_bytes((PLAN.replace("in-progress", "dropped") + added).encode())
        repo.json("import", "workplan", str(outside))
        assert listed(repo) == [("T1", "done"), ("T2", "dropped"), ("T3", status)]


def test_one_task_id_in_two_workplans(planned):
    planned.write("plans/other.md", PLAN.replace("WP-7", "WP-8"))
    planned.json("import", "workplan", "plans")
    error = planned.refused("task", "set", "T1", "status=done")
    assert (error["code"], "WP-8/T1" in error["message"]) == ("ambiguous-task", True)
    assert planned.json("task", "set", "WP-8/T1", "status=done")["writes"] == ["plans/other.md"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (PLAN, "duplicate-workplan"),
        (PLAN.replace("T2", "t1"), "duplicate-task"),
        (PLAN.replace("id: T2\n", ""), "unreadable"),
        (PLAN.replace("WP-7", "WP-8") + "ghp_" + "a1B2" * 9, "secret"),
        (PLAN.replace("workplan", "adr"), "no-workplan"),
        (PLAN.encode("gbk"), "no-workplan"),
    ],
)
def test_refused_imports(planned, text, code):
    planned.write("new.md", text)
    error = planned.refused("import", "workplan", "new.md")
    assert (error["code"], "new.md" in error["message"]) == (code, True)


@pytest.mark.parametrize(
    ("args", "code"),
    [(["T9", "a=b"], "no-such-task"), (["T1", "id=T5"], "bad-value"), (["T1", "a:=b"], "bad-value")],
)
def test_refused_changes(planned, args, code):
    assert planned.refused("task", "set", *args)["code"] == code


def test_a_line_that_is_not_yaml_is_read_as_written(repo):
    text = PLAN.replace("Cost alerts", "Alerts: v2").replace('"in-progress"', "blocked: 等待评审\nowner: @pm")
    repo.write("plan.md", text)
    assert repo.json("import", "workplan", "plan.md")["sessions"][0]["title"] == "Alerts: v2"
    fields = repo.json("task", "list")["tasks"][1]["fields"]
    assert fields == {"id": "T2", "status": "blocked: 等待评审", "owner": "@pm", "note": "not: YAML"}
    repo.json("task", "set", "T2", "status=done")
    assert repo.read("plan.md") == text.replace("blocked: 等待评审", "done")


def test_the_last_value_for_a_key_holds_however_it_is_spelt(planned):
    assert planned.json("task", "set", "T1", "Status=done", "status=todo")["commit"] is None


def test_a_list_that_the_outside_file_changed_is_not_overwritten(repo, tmp_path):
    outside = tmp_path / "plan.md"
    outside.write_bytes(PLAN.replace("0011", "[a, b]").encode())
    repo.json("import", "workplan", str(outside))
    done = repo.json("task", "set", "T1", "estimate=c")
    assert repo.json("session", "show", done["session"])["turns"][-1]["text"] == "T1: estimate a, b → c"
    outside.write_bytes(PLAN.replace("0011", "[d]").encode())
    repo.json("import", "workplan", str(outside))
    assert repo.json("task", "list")["tasks"][0]["fields"]["estimate"] == ["d"]


def test_a_change_undone_restored_and_undone_again_is_not_put_back(talking, tmp_path):
    outside = tmp_path / "plan.md"
    outside.write_bytes(PLAN.encode())
    talking.json("import", "workplan", str(outside))
    done = talking.json("task", "set", "T1", "status=done")
    for _ in range(3):
        done = talking.json("undo", done["turn"])
    outside.write_bytes((PLAN + "\nMore.\n").encode())
    talking.json("import", "workplan", str(outside))
    assert listed(talking)[0] == ("T1", "todo")
