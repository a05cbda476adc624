"""The words that tell a label from a person. English words are in lower case, and a plural matches its singular."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LABELS = _words(
    """
    absent abstain accepted action added address advantage agenda agreed agreement aim alternative announcement answer
    apologies approach approval approved architecture aside assignee assumption attachment attendance attendee audio
    author background benefit blocked blocker branch budget bug call caveat cc chair champion change channel chat check
    chosen closed code comment con concern conclusion consensus consequence constraint contact context cost criteria
    date deadline decided decision deferred demo dependency description design detail dial-in disadvantage discussion
    doc document done downside draft drawback due duration edit effort email error estimate eta evidence example
    facilitator faq favor favour feature feedback finding fix follow-up followup fyi goal guest help highlight host id
    idea impact important info input invited invitee issue item key keyword latency lesson license limit link location
    log meeting member milestone minute moderator motion motivation name nb need next nit note note-taker notetaker
    objection objective observation option order organizer outcome output overview owner participant passcode password
    phone plan point policy poll postponed pr present presenter priority pro problem process progress project proposal
    proposed ps purpose question quorum rationale re reason recap recommendation recording reference regret rejected
    related release reminder report request requirement resolution resolved resource result review risk roadmap room
    schedule scope scribe secret see setup severity size slide solution source spec state status step subject subtopic
    suggestion summary tag takeaway target task tbd team tests ticket time timeline tip title tl;dr tldr todo token
    topic total trade-off tradeoff transcript type update upside url usage value venue verdict version video vote
    warning wip workaround yes no against neutral applause crosstalk inaudible laughter music silence
    today tomorrow yesterday monday tuesday wednesday thursday friday saturday sunday week month break lunch
    what why how when where who which start started end ended created updated modified posted adjourned
    entscheidung beschluss ergebnis thema décision decisión decisão решение 결정 결론
    """
)
# A Chinese label is matched at the end of a name, so 会议时间 and 最终结论 need no entries.
CHINESE_LABELS = tuple(
    _words(
        """
        背景 问题 目标 目的 方案 风险 总结 小结 说明 下一步 密码 密钥 时间 日期 时长 地点 地址 人员 与会者
        出席 缺席 列席 请假 负责人 责任人 参会人 参与人 记录人 主持人 汇报人 主题 议题 议程 标题 结论 决定 决议
        决策 共识 备注 注意 注 待办 行动项 事项 原因 理由 例如 示例 优点 缺点 优势 劣势 好处 坏处 关键词
        关键字 记录 纪要 摘要 概要 链接 附件 参考 资料 文档 录屏 录音 状态 进展 进度 现状 计划 安排 建议 意见
        结果 影响 成本 费用 预算 性能 需求 任务 内容 范围 优先级 版本 选项 要点 重点 补充 其他 其它 讨论 投票
        表决 如下 包括 方式 方法 方向 方面 周期 情况 措施 要求 功能 会议 会议号 分析 反馈 问 答 今天 明天
        昨天 后天 上午 中午 下午 晚上 周一 周二 周三 周四 周五 周六 周日
        本周 上周 下周 同意 反对 弃权 高可用 工作 开始 结束
        性 率 度 量 并发 決定 決議 結論 優點 缺點 問題 時間 議題
        """
    )
)
ROLES = _words(
    """
    pm po qa ux sre cto ceo cfo coo dba architect designer developer dev engineer lead manager director analyst tester
    reviewer researcher founder interviewer interviewee customer user assistant
    """
)
CHINESE_ROLES = tuple(_words("经理 师 总监 主管 组长 老板 产品 开发 研发 测试 运维 运营 前端 后端 设计 客户 用户"))
# Things that minutes compare and report on, and words that open a sentence. Such a name needs more evidence.
THINGS = _words(
    """
    postgres mysql redis kafka mongo docker kubernetes linux windows mac android chrome chromium firefox safari edge
    python java rust go node react vue aws gcp azure api ci cli ui db sql http json csv cpu gpu ai rfc adr sdk web
    backend frontend server client database storage memory cache queue network speed price search mobile desktop
    parser compiler runtime build infra legal sales finance data tool platform product scale support
    first second third finally also however but so then now later before after overall otherwise instead old new
    good bad high medium low all both other more general current future open misc
    test someone everyone unknown hence notice
    """
)
SENTENCE_WORDS = _words(
    """
    the this that these those there here it its we i you they our your my is are was were be has have had not and or
    but if for to of in on at with from as by about should would could said says asks asked like
    """
)
GIVEN_NAMES = _words(
    """
    aaron adam ahmed alan alex ali alice amir amit amy ana andrea andrew andy anna anne ben bill bob brian carl carlos
    carol charlie chris claire dan dana daniel dave david diego ed elena emily emma eric erin eva eve fatima felix frank
    george grace hannah harry helen ian igor ivan jack jake james jan jane jason jeff jen jessica jim joe john jon jose
    josh juan julia karen kate ken kevin kim laura lee leo lisa luca lucy luis luke marco maria mark martin mary matt
    max mei michael mike ming mohammed nick nina olga oliver omar pat paul pedro peter priya rachel rahul raj ravi rob
    robert ryan sam sara sarah scott simon sofia steve sue thomas tim tom tony victor wei will yuki zoe
    """
)
HTML_TAGS = _words("br hr li ul ol tr td div details summary table pre")
NAME_PARTICLES = _words("van von de der den del della di da dos du la le el al bin ibn ter")
SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭"
    "陆范汪廖石金韦贾夏付傅方邹熊白孟秦邱侯江尹薛闫雷龙黎史陶贺毛段郝顾龚邵万覃武钱戴严莫孔向常汤康易乔赖文欧小老阿"
    "張劉陳楊黃趙吳孫馬羅鄭謝許鄧葉蘇"
)
