"""The words for each status, as patterns."""

import re
from functools import cache

_ALONE = r"(?!(?-i:[ -](?!on |as |in |by |since |for )[a-z]))"  # `Active`, but not `Active connections…`
_WORDS = {
    "proposed": rf"""propos(?:ed|al|ing)|draft(?:ed|ing)?|pending
        |(?:in|under|for|ready for|needs)[ -]review|(?:in|under) (?:discussion|consideration)
        |awaiting (?:approval|review)|wip|work in progress
        |provisional|deferred|postponed|final comment period
        |(?:open|review|rfc|(?:pre)?discussion|ideation){_ALONE}|延期|暂缓|暫緩|搁置|擱置|保留中
        |提[议議案]中?|提出
        |草案|草稿|起草中?|拟议|擬議|建[议議]|待(?:定|审核?|審核?|评审|批准|确认|確認|讨论|討論|决策?
        |決策?)|(?:评审|審[查議核]|审[查议核]|讨论|討論|検討|議論|レビュー)中|(?:承認|レビュー)待ち
        |ドラフト|下書き""",
    "accepted": rf"""(?:(?:partially|partly|fully) )?implemented
        |(?:(?:conditionally|provisionally) )?accepted|approved|adopted|agreed|decided|finali[sz]ed
        |ratified|in (?:effect|force)|shipped|confirmed|implementable|implementing|amended
        |(?:active|final|done|completed?|merged|committed|current|stable|valid){_ALONE}|有效
        |接受
        |采[纳用]|採[納用択](?!しない|せず|候補|予定|見送)|通[过過]|批准|核准|完成|落地|[实實][现現施作]
        |生效|[决決]定|已[决決]策|已?[确確][认認定]|定[案稿]|承認|承諾|受理|受諾|受け?入れ?|合意|実装済
        |完了|有効|可決""",
    "rejected": r"""rejected|declined|not (?:accepted|adopted|approved)(?! yet)|refused|denied
        |withdrawn|abandoned|cancell?ed|撤回|取り?下げ|拒[绝絕否]
        |否[决決]|[驳駁]回|不予?[采採][纳納用択]|却下|棄却|(?:採用)?見送り|採用しない""",
    "deprecated": r"""deprecated|depreciated|obsoleted?|retired|revoked
        |reverted|reversed|outdated|[弃棄]用|[废廢廃][弃棄止]|作[废廢]
        |[过過][时時]|非推奨""",
    "superseded": r"""(?:super[sc]ee?ded|replaced)(?! (?:adr|the|by this)\b| \d)
        |被(?:取代|替代|替[换換])|置き?換え?(?:済|られ)
        |(?:取代|替代|替[换換]|置換|置き換え)(?!\s?[\[A-Za-z\d:：了対先元])""",
}
# One line each for German, French, Spanish, Portuguese, Russian and Korean.
_TRANSLATED = {
    "proposed": r"""vorgeschlagen|vorschlag|entwurf|offen|in (?:prüfung|diskussion|abstimmung)|zurückgestellt
        |proposée?|proposition|brouillon|en (?:attente|discussion|revue|cours de (?:validation|discussion))|reportée?
        |propuest[oa]|borrador|pendiente|en (?:revisión|discusión)|(?:aplazad|pospuest)[oa]
        |propost[oa]|rascunho|pendente|em (?:revisão|análise|discussão)|adiad[oa]
        |предл(?:ожен|агается)\w*|черновик|на (?:рассмотрении|обсуждении|согласовании)|отложен\w*
        |제안|초안|(?:검토|논의) ?중|(?:승인 ?)?대기|보류""",
    "accepted": r"""akzeptiert|angenommen|beschlossen|entschieden|genehmigt|freigegeben|umgesetzt|gültig|aktiv
        |(?:accept|approuv|adopt|valid|décid|implément|act)ée?|en vigueur
        |(?:aceptad|aprobad|adoptad|decidid|implementad)[oa]|vigente
        |(?:aceit|aprovad|adotad)[oa]|aceite|em vigor
        |(?:принят|утвержд[её]н|одобрен|согласован|реализован|внедр[её]н)[оаы]?\b|действует
        |(?:승인|채택|수락|수용|확정|결정|적용|완료)(?! ?(?:되지|안 ?[됨함]|하지|예정|전|필요|거[부절]|불가|취소))""",
    "rejected": r"""abgelehnt|verworfen|zurückgezogen
        |(?:rejet|refus|abandonn|retir|annul)ée?
        |(?:rechazad|descartad|retirad|cancelad)[oa]
        |(?:rejeitad|recusad)[oa]
        |(?:отклон[её]н|отвергнут|отозван)[оаы]?\b
        |거부|거절|기각|반려|철회""",
    "deprecated": r"""veraltet|überholt|obsolet
        |dépréciée?|obsolète|caduque|caduc
        |(?:obsolet|deprecad)[oa]|en desuso
        |(?:depreciad|descontinuad)[oa]
        |устарел\w*|устаревш\w+|отмен[её]н[оаы]?\b
        |폐기|폐지|사용 ?중단""",
    "superseded": r"""ersetzt(?!:? (?:adr|die|den|das)\b|:? \d)|abgelöst
        |remplacée?
        |(?:reemplazad|sustituid|superad)[oa]
        |substitu[ií]d[oa]
        |(?:замен[её]н|замещ[её]н)[оаы]?\b
        |대체(?:됨|되었)""",
}


@cache
def any_word() -> str:
    """A pattern for any status word, with a group named after each status."""
    groups = "|".join(f"(?P<{status}>{words}|{_TRANSLATED[status]})" for status, words in _WORDS.items())
    return re.sub(r"\n +", "", f"(?i:{groups})(?![a-zA-Zà-ÿ])")
