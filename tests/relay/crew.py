"""Scripted agents for the cost-alert requirement, in a project with a test gate."""

import json
import os
import sys
from pathlib import Path

from forge.formats.session.file import read_session
from forge.text.file import TextFile

REQUIREMENT = "想做一个成本超 50 元每日告警"
STORY = {
    "title": "每日成本告警",
    "story": "作为负责人，我想在当日成本超过 50 元时收到告警。",
    "acceptance": ["50.01 元触发告警", "50 元不触发"],
    "priority": "high",
}
DECISION = {
    "title": "用定时任务检查成本",
    "chose": "cron",
    "because": "每天只需检查一次",
    "over": [{"option": "Kafka", "reason": "太重"}],
}
NODE = {"path": "Architecture/cost-alert.md", "text": "`alert.py` 比较当日成本与阈值。", "implements": ["每日成本告警"]}
PLAN = {"decisions": [DECISION], "nodes": [NODE], "risks": [{"title": "账单延迟", "text": "账单可能晚到一天。"}]}
GOOD = {"write": {"alert.py": "def alerts(cost):\n    return cost > 50\n"}, "reply": "新增 alert.py。"}
BAD = {"write": {"alert.py": "def alerts(cost):\n    return cost >= 50\n"}}
PASS = {"reply": {"verdict": "pass", "findings": []}}
CHECK = """from alert import alerts
assert alerts(51)
assert not alerts(50), "alerted at exactly 50"
print("2 checks ok")
"""
GATE = [sys.executable, "-S", "check.py"]


class Crew:
    def __init__(self, repo, folder):
        self.repo, self.folder = repo, folder
        folder.mkdir()
        self.acts = {"pm": [{"reply": {"stories": [STORY]}}], "architect": [{"reply": PLAN}], "code": [GOOD]}
        self.script(correctness=[PASS], security=[PASS], reviewer=[PASS])
        self.command = [sys.executable, "-S", str(Path(__file__).with_name("scripted_agent.py")), str(folder)]
        with open(os.environ["FORGE_CONFIG"], "a", encoding="utf-8") as config:
            config.write(f"\n[agents.default]\ncommand = {json.dumps(self.command)}\n")
        self.gate(GATE, {"check.py": CHECK})

    def script(self, **acts):
        self.acts |= acts
        (self.folder / "script.json").write_text(json.dumps(self.acts), "utf-8")

    def gate(self, command, files=None):
        self.repo.commit("Set the gate", {"forge.toml": f"[gates]\ntest = {json.dumps(command)}\n", **(files or {})})

    def workflow(self, text):
        self.repo.commit("Add a workflow", {".forge/workflows/own.yaml": text})

    def run(self, *options, code=0):
        return self.repo.json("run", REQUIREMENT, *options, code=code)

    def prompts(self, role):
        return [file.read_text("utf-8") for file in sorted(self.folder.glob(f"{role}.*.prompt"))]

    def calls(self):
        return {role: count for role in self.acts if (count := len(self.prompts(role)))}

    def turns(self, kind, repo=None):
        (file,) = (repo or self.repo).root.glob("sessions/*.md")
        session = read_session(f"sessions/{file.name}", TextFile.decode(file.read_bytes()))
        return [turn for turn in session.turns if turn.kind == kind]

    def steps(self, repo=None):
        return [f"{turn.data['step']}:{turn.data['outcome']}" for turn in self.turns("step", repo)]

    def classes(self):
        return [item.removeprefix("class:") for note in self.turns("note") for item in note.data["evidence"]]

    def decisions(self):
        return {node["title"]: node["status"] for node in self.repo.json("node", "list", "--type", "Decision")["nodes"]}
