"""Stop words: the words in a question that say nothing about its subject."""

ENGLISH = frozenset(
    """
    a about after again all also am an and any anyone are aren as at be because been before being between both but by
    can cannot could couldn did didn do does doesn doing don done each even ever for from had hadn has hasn have haven
    having he her here his how i if in into is isn it its just ll me might more much must my no nor not of off on one
    only onto or other our ours out over own re s same shall she should shouldn so some such t than that the their them
    then there these they this those through to too under up us ve very via vs versus was wasn we were weren what when
    where whether which while who whom whose why will with without won would wouldn yet you your
    use used uses using choose chooses choosing chose chosen pick picked picks select selected decide decided decides
    prefer preferred prefers instead rather reason reasons rationale behind go goes going went get gets got come came
    let make makes made need needs needed want wanted still really actually team opt opted please explain tell
    """.split()  # noqa: SIM905
)

# When these are capitalised, it is for emphasis; they are never names.
NEVER_NAMES = frozenset(("why", "not", "no", "we", "our", "the", "and", "or", "did", "is", "use", "still", "really"))
# `go` and `make` are tool names when they are the thing chosen or compared, or appear among Chinese words.
NAME_BY_PLACE = (
    r"(?:\b(?:cho+se|choosing|pick|picked|use|used|using|prefer|over|than|of|in|on|or|vs)\s+|[^\0-~]\s*)(go|make)\b"
    r"(?!\s+(?:with|for|to|through|an?|the|it)\b)"
    r"|\b(go|make)(?=\W*$|\s*[^\0-~]|,?\s+(?:instead|over|rather|vs|versus|or|and|not)\b)"
)

# Longest first. Single characters are left out unless they rarely form part of a word.
UNSPACED = (
    *(
        "是为了什么",
        "为什么要",
        "为什么",
        "為什麼",
        "是什么",
        "而不是",
        "而不用",
        "有没有",
        "怎么样",
        "是不是",
    ),
    *(
        "为何",
        "為何",
        "为啥",
        "什么",
        "什麼",
        "怎么",
        "怎样",
        "如何",
        "我们",
        "我們",
        "咱们",
        "当初",
        "当时",
        "是否",
    ),
    *(
        "选择",
        "選擇",
        "选用",
        "采用",
        "採用",
        "使用",
        "决定",
        "決定",
        "原因",
        "理由",
        "哪些",
        "哪个",
        "这个",
        "那个",
    ),
    *("不用", "还是", "而非", "的", "吗", "嗎", "呢", "吧"),
    *(
        "ではなく",
        "どうして",
        "している",
        "しています",
        "しました",
        "のですか",
        "ですか",
        "ますか",
        "について",
    ),
    *("なぜ", "何故", "のか", "のは", "した", "する", "選んだ", "使う", "ない", "を"),
)

# In "why did we reject X" and "why was X ruled out", these words say nothing about X.
ABOUT_REJECTING = (
    r"(?i)(?<=\bwe )(?:reject(?:ed)?|ruled? out|turn(?:ed)? down|decided? against)\b"
    r"|(?<=\S )(?:rejected|ruled out|turned down)\W*$|(?<=为什么)(?:否决|拒绝|放弃)了?"
)
