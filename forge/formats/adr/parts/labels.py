"""Map headings and field labels to their roles."""

import re
from functools import cache, lru_cache

from forge.formats.adr.parts.inline import INERT, plain, words_of

_LABELS = {
    "status": """status|state|adr status|decision status|current status|status history|status and date
        |状态|狀態|状態|当前状态|當前狀態|目前狀態|决策状态|決策狀態|文档状态|文件狀態|ステータス
        |ステイタス|ステータス履歴""",
    "date": """date|decision date|date decided|decided on|decided at|decided|date of decision
        |date accepted|accepted on|accepted date|date approved|approved on|approval date|adr date|日期
        |决策日期|決策日期|决定日期|決定日期|决策时间|決策時間|时间|時間|日付|日時|決定日|決定日時|承認日
        |採択日|採用日""",
    "created": """created|created on|created at|date created|creation date|proposed on|date proposed
        |start date|proposal date|published|publish date|written|submitted|创建日期|创建时间|建立日期
        |創建日期|提出日期|记录日期|作成日|作成日時|起票日|提案日|記録日|起案日""",
    "updated": """updated|last updated|last update|last modified|modified|updated at|updated on
        |date updated|更新日期|更新时间|最后更新|最後更新|更新日|最終更新|最終更新日""",
    "deciders": """deciders|decider|decision makers|decision maker|decided by|author|authors|owner|owners
        |决策者|決策者|决策人|決策人|決定者|作者|意思決定者|作成者""",
    "title": "title|标题|標題|タイトル|題名|件名",
    "supersedes": """supersedes|supercedes|supersede|replaces|obsoletes|取代|替代|取代了|置換|置き換え
        |置換対象""",
    "superseded_by": """superseded by|superceded by|supersededby|replaced by|obsoleted by|deprecated by
        |successor|被取代|被替代|取代者|後継|後継 adr|後継adr|置換先""",
    "metadata": """metadata|meta|meta data|header|info|information|document information|document control
        |元数据|元信息|元資料|基本信息|基本資訊|文档信息|メタデータ|メタ情報|基本情報""",
    "changelog": """changelog|change log|history|revision history|revisions|变更记录|變更紀錄|変更履歴
        |更新履歴|改訂履歴""",
    "context": """context|context and problem statement|background|problem|problem statement|motivation
        |issue|背景|上下文|问题|問題|脈絡|情境|背景与问题|背景與問題|背景和问题|背景与问题陈述
        |コンテキスト|コンテクスト|文脈|課題|背景と課題""",
    "decision": """decision|decisions|decision outcome|the decision|our decision|final decision
        |decision made|proposed decision|decision summary|decision statement|decision and rationale
        |chosen option|chosen solution|selected option|chosen approach|决策|決策|决定|決定|决策结果
        |決策結果|决策内容|決策內容|决策要点|决议|決議|最终决策|最終決策|最终决定|決定事項|決定内容
        |決定結果|意思決定|判断|判断内容|決定の結果|採用案""",
    "proposal": """outcome|resolution|solution|proposal|proposed solution|conclusion|recommendation|结论
        |結論|解决方案""",
    "reason": """rationale|reason|reasons|reasoning|justification|arguments|why|why this decision
        |decision rationale|argument|because|why this option|why this approach|理由|原因|决策理由
        |決策理由|选择理由|選擇理由|决策依据|決策依據|依据|为什么|為什麼|根拠|選択理由|選定理由|採用理由
        |決定理由|判断理由|決定の理由|判断根拠|決定の根拠|理由と根拠""",
    "options": """considered options|options considered|options|possible options|possible solutions
        |candidates|considered solutions|solutions considered|options evaluated|evaluated options
        |approaches considered|considered approaches|solution options|decision options|决策选项|決策選項|候选|候選
        |positions|choices|候选方案|候選方案|可选方案|可選方案|考虑的方案|考慮的方案|考虑过的方案
        |考慮過的方案|考量的方案|考虑的选项|考慮的選項|考慮過的選項|考虑过的选项|选项|選項|方案对比
        |方案比较|方案比較|検討した選択肢|検討された選択肢|選択肢|検討した案|検討案|比較した選択肢
        |考慮した選択肢|比較検討|候補""",
    "rejection_reason": """why alternatives were rejected|why not|why rejected|rejected because
        |reason rejected|reason for rejection|rejection reason|why not chosen|why it was rejected
        |why it lost|否决理由|否決理由|否决原因|否決原因|拒绝理由|拒绝原因|不选的原因|不采用原因
        |不採用原因|未采用原因|放弃原因|選択しなかった理由|却下理由|却下の理由|不採用理由|不採用の理由
        |採用しなかった理由|見送り理由|棄却理由""",
    "summary": """summary|overview|introduction|abstract|table of contents|contents|tl dr|概要|概述|摘要
        |目录|目次""",
    "more": """more information|links|references|related|related decisions|related adrs|related records
        |see also|notes|更多信息|更多資訊|相关|相關|关联|關聯|参考|參考|相关决策|相關決策|関連|関連情報
        |関連 adr|関連adr|参照""",
    "cons": """cons|con|disadvantages|drawbacks|downsides|negative|bad|weaknesses|缺点|缺點|劣势|劣勢
        |デメリット|欠点|短所""",
    "pros": """pros|pro|advantages|benefits|positive|good|strengths|优点|優點|优势|優勢|メリット|利点|長所""",
    "consequences": """consequences|implications|positive consequences|negative consequences|后果|後果
        |结果|結果|影响|影響|帰結""",
}
# German, French, Spanish, Portuguese, Russian and Korean, in that order.
_TRANSLATED = {
    "status": "statut|état|estado|estatus|situação|статус|состояние|상태",
    "date": "datum|entscheidungsdatum|fecha|data|дата|дата решения|날짜|일자|결정일|작성일",
    "deciders": "entscheider|autor|décideurs|auteur|decisores|autores|автор|авторы|결정자|작성자",
    "title": "titel|titre|título|название|заголовок|제목",
    "supersedes": "ersetzt|remplace|reemplaza|reemplaza a|sustituye a|substitui|заменяет",
    "superseded_by": """ersetzt durch|abgelöst durch|remplacé par|remplacée par|reemplazado por|reemplazada por
        |sustituido por|sustituida por|substituído por|substituída por|заменено на|заменён на""",
    "context": """kontext|kontext und problemstellung|hintergrund|problemstellung|contexte|contexte et problématique
        |contexto|contexto y problema|contexto e problema|контекст|проблема|контекст и постановка проблемы
        |맥락|배경|컨텍스트|상황|문제""",
    "decision": """entscheidung|entscheidungen|entscheidungsergebnis|beschluss|décision|décisions|décision prise
        |résultat de la décision|decisión|decisiones|resultado de la decisión|decisão|decisões|resultado da decisão
        |решение|принятое решение|결정|결정 사항|결정사항|결정 내용|의사결정""",
    "reason": """begründung|gründe|raison|raisons|justificación|motivo|motivos|razones|justificativa|razões
        |обоснование|причины|근거|이유|결정 근거|결정 이유|선택 이유""",
    "options": """optionen|betrachtete optionen|geprüfte optionen|options envisagées|options considérées
        |options étudiées|opciones|opciones consideradas|opções|opções consideradas|варианты|рассмотренные варианты
        |рассматриваемые варианты|선택지|고려한 옵션|고려된 옵션|검토한 옵션|고려한 선택지""",
    "alternatives": """alternativen|betrachtete alternativen|geprüfte alternativen|alternatives envisagées
        |alternatives considérées|alternatives étudiées|alternativas|alternativas consideradas|альтернативы
        |рассмотренные альтернативы|대안|고려한 대안|고려된 대안|검토한 대안""",
    "rejected": """verworfene alternativen|verworfene optionen|alternatives rejetées|alternatives écartées
        |options écartées|alternativas descartadas|alternativas rechazadas|alternativas rejeitadas
        |отклонённые варианты|отклоненные варианты|отвергнутые альтернативы|기각된 대안""",
    "pros": "vorteile|avantages|ventajas|vantagens|prós|плюсы|преимущества|장점",
    "cons": "nachteile|inconvénients|desventajas|contras|desvantagens|минусы|недостатки|단점",
    "consequences": """konsequenzen|auswirkungen|folgen|conséquences|consecuencias|consequências|последствия
        |결과|영향""",
    "more": "referenzen|verweise|références|liens|referencias|enlaces|referências|ссылки|참고|참고 자료",
}
_ORDINAL = r"^\W{0,4}(?:\d{1,2}(?:\.\d{1,2})*[.、)]? |\d{1,2}[.、]|[一二三四五六七八九十]、)"
# Patterns for headings whose wording varies between teams. The first match wins.
_LOOSE = (
    (
        "comparison",
        r"^pros (?:and )?cons of|(?:方案|选项|選項)的?(?:优缺点|優缺點|利弊)"
        r"|選択肢の(?:長所|メリット|比較|評価)",
    ),
    (
        "rejected",
        r"^(?:rejected|discarded|dismissed) (?:alternative|option|approach|idea|solution)|^rejected$"
        r"|^(?:alternative|option|approache)s? (?:\w+ ){0,3}(?:rejected|not chosen|not taken)$"
        r"|^considered (?:and|but) (?:rejected|not)|^(?:被|已)?否[决決]的?(?:[备備][选選]|替代)$"
        r"|^明[确確](?:拒[绝絕]|否[决決])$|^(?:[备備][选選]|替代)(?:方案)?[与與及和](?:否[决決]"
        r"|取[舍捨])(?:理由|原因)?$"
        r"|(?:否决|否決|拒绝|拒絕|放弃|放棄|未采[用纳]|[未不]採[用納]|不采用|却下|棄却|見送っ|採用しなかっ"
        r"|採らなかっ)"
        r".{0,5}(?:案|选项|選項|選択肢)$",
    ),
    (
        "alternatives",
        r"^(?:(?:considered|other|possible|evaluated) )?alternat(?:ive|e)s?"
        r"(?: (?:options|solutions|approaches|designs))?(?: (?:we )?(?:considered|evaluated|explored))?$"
        r"|^rationale and alternatives$|^alternatives (?:and|&)? ?(?:trade ?offs|rationale)$"
        r"|^other (?:options|approaches)(?: considered)?$|^.{0,5}(?:替代方案|备选方案|備選方案|代替案"
        r"|其他方案|他の選択肢|他の案).{0,5}$"
        r"|^[备備][选選]$",
    ),
)


@lru_cache(maxsize=4096)
def role_of(label: str) -> str | None:
    """The role of a label such as `**Status**`, `2. 决策（已拍板）` or `状态 / Status`."""
    if label.startswith(INERT):
        return None
    text = re.sub(_ORDINAL, "", plain(label[:120]))
    first, *rest = re.split(r"[(（/／:：—]| - |(?<=[^\x00-\x7f]) (?=[A-Za-z])", text)
    translation = rest[:1] if not first.isascii() and not re.search("[:：]", text) else []
    for words in map(words_of, (text, first, *filter(str.isascii, translation))):
        loosely = (role for role, pattern in _LOOSE if re.search(pattern, words))
        if role := _roles().get(words) or next(loosely, None):
            return role
    return None


@cache
def _roles() -> dict[str, str]:
    tables = (*_TRANSLATED.items(), *_LABELS.items())
    return {label.strip(): role for role, labels in tables for label in labels.split("|")}
