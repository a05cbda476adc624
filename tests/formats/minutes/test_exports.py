import json
import time

import pytest

from forge.formats.minutes import read_minutes

TALK = [("PM", "Which store? It must be small."), ("Tech Lead", "SQLite.")]


def read(text):
    return [(remark.speaker, remark.text) for remark in read_minutes(text)]


def cues(*texts, timing="00:00:01.000 --> 00:00:02.000", head="WEBVTT\n\n"):
    return head + "".join(f"{number}\n{timing}\n{text}\n\n" for number, text in enumerate(texts, 1))


NAMED = ("PM: Which store?", "PM: It must\nbe small.", "Tech Lead: SQLite.")
VOICED = ("<v PM>Which store?</v>", "<v.loud PM>It must\nbe <i>small</i>.", "<v Tech Lead>SQLite.</v>")


@pytest.mark.parametrize(
    "text",
    [
        cues(*NAMED),
        cues(*NAMED).replace("\n\n", "\n"),
        "\ufeff" + cues(*VOICED).replace("\n", "\r\n"),
        cues(*VOICED, timing="0:0:5.320 --> 0:0:7.1 align:start"),
        cues(*VOICED, timing="-00:00:01.000 --> 00:00:02.000", head=""),
        cues(*NAMED, timing="00:00:01,000 --> 00:00:02,000", head=""),
        cues("<v PM>Which store? It must be small.</v><v Tech Lead>SQLite.</v>"),
        cues("- PM: Which store? It must be small.\n- Tech Lead: SQLite."),
        cues(*(json.dumps({"speakerName": name, "spokenText": text}, indent=1) for name, text in TALK)),
    ],
)
def test_captions(text):
    assert read(text) == TALK


def test_a_cue_with_no_name_is_nobodys():
    text = cues("PM: One", "Two", "Decision: three", "iPhone (2): List<int> &amp; 4", "PM: 5") + "NOTE Cut short"
    assert read(text) == [
        ("PM", "One"),
        (None, "Two\nDecision: three"),
        ("iPhone (2)", "List<int> & 4"),
        ("PM", "5"),
        (None, "NOTE Cut short"),
    ]


@pytest.mark.parametrize(("clock", "name"), [("{}", "{}:"), ("### {0} {{#{0}}}", "**{}:**")])
def test_google_meet(clock, name):
    lines = [
        *("Mar 2, 2026", "Storage - Transcript", clock.format("00:00:00"), f"{name.format('PM')} Which store?"),
        *(clock.format("00:01:02"), f"{name.format('PM')} It must be small.", f"{name.format('Tech Lead')} SQLite."),
        *("Transcription ended after 00:01:30", "This transcript was computer generated."),
    ]
    assert read("\n".join(lines)) == [(None, "\n".join(lines[:2])), *TALK, (None, "\n".join(lines[-2:]))]


@pytest.mark.parametrize(
    ("head", "times"),
    [
        ("2026年3月2日 上午 10:00|1小时 2分钟\n\n关键词:\n告警、邮件\n\n文字记录:", ("00:03", "59:11", "01:00:02")),
        ("2026-03-02 10:00:00 CST|2min\n\n关键词:\n告警、邮件", ("00:00:03.120", "00:00:11.000", "00:01:02.500")),
    ],
)
def test_feishu(head, times):
    text = "{}\n\n说话人 1 {}\n用什么？\n\n说话人 1 {}\n要便宜。\n\n架构师 {} \n结论：用邮件。\n".format(head, *times)
    assert read(text) == [(None, head), ("说话人 1", "用什么？\n要便宜。"), ("架构师", "结论：用邮件。")]


@pytest.mark.parametrize(
    "layout",
    [
        "{}(00:00:0{}): {}\n",
        "{}（00:00:0{}）：\n{}\n\n",
        "{} 2026/03/02 10:0{}\n{}\n\n",
        "{} 2026-03-02 10:00:0{}\n{}\n",
        "{} [3:2{} PM]\n{}\n",
        "{}   0:0{}\n{}\n\n",
        "{}\n  3:2{}\u202fPM\n{}\n",
        "{}\n:palm_tree:  Feb 25th at 10:3{} AM\n{}\n\n",
        "(10:00:0{1}) {0}: {2}\n",
    ],
)
def test_a_name_and_a_time(layout):
    assert read("".join(layout.format(name, number, text) for number, (name, text) in enumerate(TALK))) == TALK


def test_what_is_typed_in_a_chat_message_stays_in_it():
    message = "架构师：你看呢\n优点：便宜\n截止时间 2026-03-09 10:00\nsee you 10:30"
    text = f"产品经理 2026/03/02 10:00\n{message}\n\n🌙 7号 2026/03/02 10:01\n好\n\n结论：用邮件"
    assert read(text) == [("产品经理", message), ("🌙 7号", "好"), (None, "结论：用邮件")]


def test_an_agenda_is_not_a_chat():
    text = "Welcome 10:00\nShort hello\nNumbers 10:15\nLast quarter"
    assert read(text) == [(None, text)]


def test_a_dated_title_is_no_speaker():
    title = "Kickoff 2026-03-02 10:00"
    assert read(f"{title}\nPM: one\nQA: two") == [(None, title), ("PM", "one"), ("QA", "two")]


def test_a_slack_paste_loses_only_what_slack_added():
    text = (
        "Thread\nPM\n  3:13 PM\nAsk \n@designer\n, please\n3:14\nLink: example.com\n:+1:\n2\n\n4 replies\n"
        "Last reply 2 days agoView thread\n\ndesigner\n  15:20\n:+1:\nPM\n  3:21 PM\n2\nCI\nAPP  3:22 PM\nok"
    )
    assert read(text) == [
        (None, "Thread"),
        ("PM", "Ask @designer, please\nLink: example.com"),
        ("designer", ":+1:"),
        ("PM", "2"),
        (None, "CI\nok"),
    ]


@pytest.mark.parametrize(
    "layout",
    [
        "<{}> {}",
        "10:02 < {}> {}",
        "[10:02:03] <@{}> {}",
        "2026-03-02T10:02:03  <{}> {}",
        "Mar 02 10:02:03 <{}>\t{}",
        "2026-03-02 10:02:03\t+{}\t{}",
        "**\\<{}>** {}",
        "10:02:03 <bridge> <{}> {}",
    ],
)
def test_irc(layout):
    said = [("pm", "dev|away: which store?"), ("pm", "#topic Storage"), ("dev|away", "RESOLVED: SQLite")]
    assert read("\n".join(layout.format(*pair) for pair in said)) == [
        ("pm", "dev|away: which store?\n#topic Storage"),
        said[2],
    ]


def test_irc_events_and_bots_are_notes():
    joined, other = "10:01 -!- qa [q@host] has joined #shop", "10:03 <meetbot> Meeting ended\n10:04  * qa waves"
    found = read(f"10:00 <pm> one\n{joined}\n10:02 <pm> two\n{other}")
    assert found == [("pm", "one\ntwo"), *((None, line) for line in other.split("\n")), (None, joined)]


def test_one_day_of_a_slack_export():
    day = [
        {"ts": "1", "user": "U1", "user_profile": {"real_name": "PM"}, "text": "a &lt; b? <https://example.com|Docs>"},
        {"ts": "2", "user": "U3", "subtype": "channel_join", "text": "<@U3|qa> has joined"},
        {"ts": "3", "thread_ts": "1", "user": "U2", "text": "<@U1> <!here>", "files": [{"name": "plan.pdf"}]},
        {"ts": "4", "user": "U4", "bot_id": "B1", "text": "", "attachments": [{"fallback": "Build passed"}]},
    ]
    assert read(json.dumps(day, indent=4)) == [
        ("PM", "a < b? [Docs](https://example.com)"),
        ("U2", "@PM @here\n[plan.pdf]"),
        (None, "@qa has joined\n> Build passed"),
    ]


def test_a_cut_off_export_is_a_note():
    text = json.dumps([{"ts": "1", "user": "U1", "text": "I agree"}] * 4, indent=4)[:-9]
    assert read(text) == [(None, text.rstrip())]


@pytest.mark.parametrize("header", ["{}\n  3:13 PM", "{} 2026/03/02 10:00"])
def test_a_sender_named_like_a_label_is_a_note(header):
    found = read("".join(f"{header.format(name)}\nhello\n\n" for name in ("PM", "Releases", "QA")))
    assert [speaker for speaker, _ in found] == ["PM", None, "QA"]


@pytest.mark.parametrize("head", ["", "WEBVTT\n\n0:01.0 --> 0:02.0\n", "PM\n  3:13 PM\n", "Attendees:\n", "PM: a\n"])
@pytest.mark.parametrize("piece", [" ", "a ", "[", "<v ", "*", ":a:", "1:", "(", "\n", "PM: a\n", "\n...\n", "```\n"])
def test_repetitive_text_is_read_quickly(head, piece):
    started = time.process_time()
    read(f"{head}x{piece * 10_000}x")
    assert time.process_time() - started < 3


@pytest.mark.parametrize(
    ("said", "options"),
    [
        ("the options are", ["Postgres: too heavy"]),
        ("I compared them.", ["SQLite: too small", "Redis Cluster: we cannot run it"]),
        ("the options are:", ["Cassandra: too heavy", "Badger: embedded"]),
    ],
)
def test_a_thing_before_a_colon_in_a_cue_is_no_speaker(said, options):
    text = cues("Ann: hi", f"Bob: {said}", *options, "Dave: fine")
    assert read(text) == [("Ann", "hi"), ("Bob", said), (None, "\n".join(options)), ("Dave", "fine")]


def test_an_odd_display_name_that_keeps_talking_is_a_speaker():
    assert read(cues("Ann: hi", *["j.doe: yes"] * 3)) == [("Ann", "hi"), ("j.doe", "yes yes yes")]


@pytest.mark.parametrize("header", ["{} 2026/03/02 10:0{}", "{} 00:0{}"])
@pytest.mark.parametrize(
    "message",
    [
        "明天 10:30\n大家别迟到",
        "明天下午 3:30\n我来订会议室。",
        "上次是\n上线时间 2026/03/01 09:00\n对吧",
        "我看看\n周五 10:30\n或者\n周五 11:30",
        "我看看\n大概 10:30\n可以吗",
        "Maybe 10:30\nor later",
        "see you 10:30",
    ],
)
def test_a_line_that_ends_in_a_time_stays_in_its_message(header, message):
    talk = [("说话人 1", "几点发布？"), ("李四", message), ("说话人 1", "好")]
    assert read("".join(f"{header.format(name, n)}\n{text}\n\n" for n, (name, text) in enumerate(talk))) == talk
