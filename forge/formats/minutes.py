"""Parse meeting notes and chat logs into speakers and their remarks."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from forge.text.names import fold

_TIME = r"(?:\d{2,4}[-/.年]\d{1,2}[-/.月]\d{1,4}日?,?[ T]?)?\d{1,2}:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?"
_STAMP = rf"[\[(（]?{_TIME}[\])）]?"
_NAME = r"@?(?P<name>[^\W\d_][\w.'’·-]{0,29}(?: [\w.'’-]{1,29}){0,3}?(?: ?[(（][^\d()（）][^()（）]{0,20}[)）])?)"
_SAID = re.compile(
    rf"(?:[-*+] +)?(?:{_STAMP} *(?:- )?)?\**{_NAME}\** *(?:{_STAMP})?(?:：\**|:\**(?=\s|$|[^\x00-\x7f]))\s*"
)
_HEADER = re.compile(rf"\**{_NAME}\**\s+{_STAMP}\s*$")
_NOT_SPEAKERS = frozenset(
    """
    action actions agenda attendees date decision decisions example location note notes participants present question
    reason result status subject summary time title todo topic update warning absent
    answer background conclusion context goal issue owner problem proposal risk solution password secret token
    背景 问题 目标 方案 风险 总结 说明 负责人 下一步 密码 密钥
    时间 日期 地点 参会人 参会人员 参与人 与会者 出席 主题 议题 议程
    结论 决定 决议 备注 注意 待办 行动项 原因 例如 会议时间 会议主题 记录人
    """.split()  # noqa: SIM905
) | {"action item", "action items", "next steps", "next step"}


class Utterance(NamedTuple):
    speaker: str | None  # None for headings and other text with no named speaker
    text: str


def read_minutes(lines: Sequence[str]) -> list[Utterance]:
    """A line that names no speaker continues the remark before it. No text is dropped."""
    remarks: list[tuple[str | None, list[str]]] = [(None, [])]
    in_fence = False
    for line in lines:
        found = None if in_fence else _HEADER.match(line) or _SAID.match(line)
        if found and _is_speaker(found["name"]):
            remarks.append((found["name"], [line[found.end() :]]))
        elif not in_fence and remarks[-1][0] and re.match(r"#+ ", line):
            remarks.append((None, [line]))
        else:
            remarks[-1][1].append(line)
        in_fence ^= line.lstrip().startswith(("```", "~~~"))
    texts = (Utterance(speaker, "\n".join(said).strip()) for speaker, said in remarks)
    return [remark for remark in texts if remark.text]


def _is_speaker(name: str) -> bool:
    """The start of a sentence, such as "We agreed on this:", is not a speaker's name."""
    words = re.sub(r"[(（].*", "", name).split()
    is_sentence = sum(word[0].islower() for word in words) > 1 or (len(words[0]) > 8 and min(words[0]) >= "\u3005")
    return fold(name) not in _NOT_SPEAKERS and not is_sentence
