"""The words Forge writes into a record, in English, Chinese and Japanese."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from forge.model.node import DECISION_STATUSES


@dataclass(frozen=True, slots=True)
class Language:
    """`labels` is keyed by role. The rest are format strings."""

    statuses: tuple[str, ...]
    labels: Mapping[str, str]
    colon: str
    chosen: str
    decided: str
    because: str
    bad: str
    supersedes: str
    superseded_by: str
    dated: str
    formerly: str

    def word(self, status: str) -> str:
        return self.statuses[DECISION_STATUSES.index(status)]


def _labels(names: str) -> dict[str, str]:
    roles = ("status", "date", "context", "options", "decision", "comparison", "rejected", "more", "consequences")
    return dict(zip(roles, names.split("|"), strict=True))


ENGLISH = Language(
    ("Proposed", "Accepted", "Rejected", "Deprecated", "Superseded"),
    _labels(
        "Status|Date|Context and Problem Statement|Considered Options|Decision Outcome"
        "|Pros and Cons of the Options|Rejected Alternatives|More Information|Consequences"
    ),
    colon=": ",
    chosen='Chosen option: "{}"',
    decided='Decided: "{}"',
    because=", because {}",
    bad="Bad, because {}",
    supersedes="Supersedes {}",
    superseded_by="Superseded by {}",
    dated="{} ({})",
    formerly="{}; was {}",
)
SIMPLIFIED = Language(
    ("提议中", "已接受", "已拒绝", "已弃用", "已取代"),
    _labels("状态|日期|背景|候选方案|决策|各方案的优缺点|否决的方案|更多信息|影响"),
    colon="：",
    chosen="选定方案：“{}”",
    decided="决定：“{}”",
    because="，因为{}",
    bad="缺点：{}",
    supersedes="取代 {}",
    superseded_by="已被 {} 取代",
    dated="{}（{}）",
    formerly="{}；原为 {}",
)
TRADITIONAL = Language(
    ("提議中", "已接受", "已拒絕", "已棄用", "已取代"),
    _labels("狀態|日期|背景|候選方案|決策|各方案的優缺點|否決的方案|更多資訊|影響"),
    colon="：",
    chosen="選定方案：「{}」",
    decided="決定：「{}」",
    because="，因為{}",
    bad="缺點：{}",
    supersedes="取代 {}",
    superseded_by="已被 {} 取代",
    dated="{}（{}）",
    formerly="{}；原為 {}",
)
JAPANESE = Language(
    ("提案中", "採用", "却下", "非推奨", "置換済み"),
    _labels("ステータス|日付|背景|検討した選択肢|決定|各選択肢の長所と短所|却下した選択肢|関連情報|結果"),
    colon=": ",
    chosen="採用した案：「{}」",
    decided="決定：「{}」",
    because="。理由：{}",
    bad="短所：{}",
    supersedes="置換対象: {}",
    superseded_by="{} により置換済み",
    dated="{}（{}）",
    formerly="{}；旧：{}",
)


def language_of(text: str) -> Language:
    """Judge labels and headings with this, not prose: a record may quote any language."""
    if re.search("[ぁ-ヿ]|状態|採択|承認|却下|日付|決定事項", text):
        return JAPANESE
    if re.search("[狀態決議棄絕選後響為過]", text):
        return TRADITIONAL
    return SIMPLIFIED if re.search("[一-鿿]", text) else ENGLISH
