"""Suggest a workflow for a task, from keywords in its English or Chinese description."""

import re
import shlex
from dataclasses import dataclass
from typing import NamedTuple

from forge.model.errors import ForgeError
from forge.relay.workflows.catalog import DEFAULT
from forge.text.display import one_line
from forge.text.names import fold, is_chinese


class _Task(NamedTuple):
    workflow: str
    weight: int  # higher for keywords that rarely describe other kinds of work
    keywords: str
    why: str
    why_in_chinese: str


_TASKS = (
    _Task(
        "spec-and-plan",
        7,
        r"research|spike|investigat\w+|evaluate|explore|feasib\w+|compare|comparison|trade-?offs?|pros and cons"
        r"|proof of concept|poc|rfc|should we|whether|assess|look into|find out"
        r"|调研|研究|评估|预研|可行性|选型|对比|探索|是否应该|要不要",
        "A research spike needs a reviewed plan, and no code",
        "调研需要一份经过评审的方案，不改代码",
    ),
    _Task(
        "dual-critic-review",
        6,
        r"vulnerab\w+|cve|xss|csrf|ssrf|rce|idor|(?:sql|command|code|prompt) injection|exploit\w*|security|insecure"
        r"|traversal|privilege escalation|auth\w* bypass|漏洞|安全|(?<!依赖)注入|越权|提权|跨站|泄露",
        "A vulnerability's fix needs two independent reviews before the gate",
        "漏洞修复需要两次独立评审，再过测试门禁",
    ),
    _Task(
        "dual-critic-review",
        4,
        r"migrat\w+|upgrad\w+|backfill|port \w+ to|(?:move|switch)\b.{1,60}\bfrom\b.{1,60}\bto|迁移|升级|迁到|切换到",
        "A migration is hard to undo, so it gets two reviews before the gate",
        "迁移难以回退，先经两次评审再过测试门禁",
    ),
    _Task(
        "dual-critic-review",
        4,
        r"reliab\w+|flaky|outages?|resilien\w+|race conditions?|deadlocks?|memory leaks?|failover"
        r"|(?:add )?(?:retry|retries|backoff|(?:a )?circuit breakers?)|(?:增加|添加)(?:重试|熔断)"
        r"|intermittent\w*|downtime|availability|timeouts?|times out|incident"
        r"|可靠|稳定|高可用|宕机|超时|重试|死锁|竞态|内存泄漏|容灾|偶发|熔断",
        "Reliability faults slip past tests, so the change gets two reviews",
        "可靠性问题常能躲过测试，需要两次评审",
    ),
    _Task(
        "implement-and-verify",
        4,
        r"refactor\w*|clean ?up|rename|simplify|restructure|extract|deduplicate|tech(?:nical)? debt|split"
        r"|重构|清理|整理|简化|拆分|重命名|技术债|抽取",
        "A refactoring keeps behaviour, which the gate checks",
        "重构不改变行为，由测试门禁验证",
    ),
    _Task(
        "implement-and-verify",
        3,
        r"fix\w*|bugs?|crash\w*|broken|regression|fails?|failing|wrong|incorrect\w*|typo|exception|hotfix"
        r"|(?:doesn.t|does not|not) work\w*|修复|修正|缺陷|报错|崩溃|闪退|出错|不对|不正确|故障|乱码|无法",
        "A bug fix needs no new plan: code, then the gate",
        "修复缺陷无需新方案：改代码，再过测试门禁",
    ),
    _Task(
        DEFAULT,
        2,
        r"add|build|create|implement|feature|support|new|want|新增|添加|增加|实现|功能|支持|想做|开发|做一个",
        "A feature needs stories and an approved design before code",
        "新功能先写用户故事、批准设计，再写代码",
    ),
)
_LEADING_BONUS = 3  # the first words name the action; later words may only name its object


@dataclass(frozen=True)
class WorkflowSuggestion:
    workflow: str
    reason: str
    command: str


def suggest(text: str) -> WorkflowSuggestion:
    if not text.strip():
        raise ForgeError("empty-text", "The task is empty.", "Describe it in a sentence.")
    plain = fold(one_line(text))
    found = [(task, re.search(rf"(?<![a-z])(?:{task.keywords})(?![a-z])", plain[:5000])) for task in _TASKS]
    scored = [(task.weight + _LEADING_BONUS * (match.start() == 0), task, match[0]) for task, match in found if match]
    _, task, word = max(scored, key=lambda entry: entry[0], default=(0, _TASKS[-1], ""))
    if is_chinese(text):
        reason = f"{task.why_in_chinese}（{f'依据“{word}”' if word else '未识别出其他类型'}）。"
    else:
        reason = f"{task.why} ({f'from “{word}”' if word else 'no other kind of task was recognised'})."
    requirement = ["--"] * text.strip().startswith("-") + [shlex.quote(one_line(text))]
    return WorkflowSuggestion(task.workflow, reason, " ".join(["forge run --workflow", task.workflow, *requirement]))
