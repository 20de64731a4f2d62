"""Posts, chats and subtitles, in the shapes that their programs export."""

import csv
import io
import json
import tarfile
import textwrap
from pathlib import Path

import pytest
from test_reading import read, zipped

from stoicgen import Corpus, limits
from stoicgen.errors import CorpusError

FIRST, SECOND, THIRD = "Tea & buns at Zoë’s 😀", "Note: bring the\nfolding chairs", "Back by 10:30, I hope."
TEXTS = [FIRST, SECOND.replace("\n", " "), THIRD]
SENT = [("Ida", FIRST), ("Tom Reed", SECOND), ("Ida", THIRD)]
VOICES = {"Ida": f"{FIRST}\n{THIRD}\n", "Tom Reed": f"{TEXTS[1]}\n"}


def as_html(text):
    return text.replace("&", "&amp;").replace("\n", "<br>")


def as_csv(*rows):
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue()


def android(stamp, *notices):
    entries = ["Messages are encrypted.", 'Ida renamed the group to "Us: all"', *(f"{a}: {b}" for a, b in SENT)]
    return "".join(f"{stamp} - {entry}\n" for entry in [*entries, *(f"Ida: {each}" for each in notices)])


def iphone(stamp):
    return (
        f"[{stamp}] Picnic: \u200eNachrichten und Anrufe sind verschlüsselt.\r\n"
        f"\u200e[{stamp}] Ida: {FIRST} \u200e<Anhang: 00000012-PHOTO.jpg>\r\n"
        f"\u200e[{stamp}] Ida: \u200eBild weggelassen\r\n"
        f"\u200e[{stamp}] Ida: plan.pdf • \u200e3 pages \u200edocument omitted\r\n"
        f"[{stamp}] ~\u202fTom Reed: {SECOND} \u200e<This message was edited>\r\n"
        f"[{stamp}] Ida: @\u2068Tom Reed\u2069 {THIRD}\r\n"
    )


def meta(text):
    return text.encode().decode("latin-1")


TELEGRAM = {
    "name": "Picnic",
    "messages": [
        {"type": "service", "actor": "Ida", "action": "create_group", "text": ""},
        {"type": "message", "from": "Ida", "text": [FIRST[:4], {"type": "bold", "text": FIRST[4:]}]},
        {"type": "message", "from": "Ida", "forwarded_from": "News", "text": "Not her words."},
        *({"type": "message", "from": sender, "text": text} for sender, text in SENT[1:]),
    ],
}
TELEGRAM_HTML = (
    '<div class="history"><div class="message service"><div class="body details">1 May</div></div>'
    + "".join(
        f'<div class="message default"><div class="body"><div class="date">09:00</div><div class="from_name">\n{a}\n'
        f'</div><div class="text">\n{as_html(b)}\n</div></div></div><div class="message default joined">'
        '<div class="body"><div class="forwarded body"><div class="from_name">News</div><div class="text">No.</div>'
        "</div></div></div>"
        for a, b in SENT
    )
)
NOTICES = ["Tom sent an attachment.", "Reacted 👍 to your message ", "Tom added Ida Vale to the group."]
MESSENGER = {
    "participants": [{"name": "Ida"}, {"name": "Tom Reed"}],
    "messages": [
        {"sender_name": "Ida", "timestamp_ms": 9, "content": "Ida hat angerufen.", "call_duration": 0},
        {"sender_name": "Ida", "timestamp_ms": 8, "photos": [{"uri": "a.jpg"}]},
        *({"sender_name": "Tom Reed", "timestamp_ms": 7, "content": meta(each)} for each in NOTICES),
        *({"sender_name": a, "timestamp_ms": 2 - n, "content": meta(b)} for n, (a, b) in enumerate(SENT[::-1])),
    ],
}
MESSENGER_HTML = "".join(
    f'<div class="pam _a6-g"><h2 class="_a6-h">{a}</h2><div class="_a6-p"><div><div></div><div>{as_html(b)}</div>'
    '<div></div><div><ul><li>👍Ida</li></ul></div></div></div><div class="_a6-o">May 1</div></div>'
    for a, b in SENT[::-1]
)
DISCORD = {
    "guild": {"name": "Club"},
    "messages": [
        {"type": "GuildMemberJoin", "content": "Beigetreten.", "author": {"name": "Ida"}},
        {"type": "Default", "content": "Level up!", "author": {"name": "Robot", "isBot": True}},
        *(
            {"type": "Reply", "content": f"@Old Sam {b}", "author": {"name": a}, "mentions": [{"nickname": "Old Sam"}]}
            for a, b in SENT
        ),
    ],
}
WITH_NOTICE = [("Ida", "Pinned a message."), *SENT]
RULE = "=" * 62
DISCORD_TEXT = (
    f"{RULE}\nGuild: Club\nChannel: Text / general\n{RULE}\n\n"
    + "".join(f"[5/1/2024 9:00 AM] {a}#0001\n{b}\n\n{{Reactions}}\n👍 (2)\n\n" for a, b in WITH_NOTICE[:-1])
    + f"[5/1/2024 9:01 AM] Ida (pinned)\n{THIRD}\n\n\n{RULE}\nExported 4 message(s)\n{RULE}\n"
)
DISCORD_HTML = '<div class="preamble">Club</div><div class="chatlog">' + "".join(
    f'<div class="chatlog__message-group"><div class="chatlog__reply-content">Quoted</div>'
    f'<span class="chatlog__author" title="{a}">nick</span><div class="chatlog__content"><span>'
    + as_html(b).replace("😀", '<img alt="😀">')
    + '</span><span class="chatlog__edited-timestamp">(edited)</span></div></div>'
    for a, b in SENT
)
CHATS = {
    "uk.txt": android("01/05/2024, 09:00", "<Media omitted>", "This message was deleted", "null"),
    "us.txt": android("5/1/24, 9:00\u202fAM", "IMG-20240501-WA0001.jpg (file attached)", "POLL:\nTea?\nOPTION: yes"),
    "de.txt": android("01.05.24, 09:00", "<Medien ausgeschlossen>", "Diese Nachricht wurde gelöscht"),
    "es.txt": android("1/5/24, 9:00 a.\xa0m.", "<Multimedia omitido>", "Se eliminó este mensaje."),
    "fi.txt": android("1.5.2024 klo 9.00"),
    "ko.txt": android("2024. 5. 1. 오전 9:00"),
    "ar.txt": android("١\u200f/٥\u200f/٢٠٢٤، ٩:٠٠ ص"),
    "pasted.txt": android("1/5/24, 9:00", "<Media omitted>").replace(" - ", "\xa0-\xa0"),
    "iphone.txt": iphone("01.05.24, 09:00:00"),
    "iphone-us.txt": iphone("5/1/24, 9:00:00\u202fAM"),
    "iphone-sv.txt": iphone("2024-05-01 09:00:00"),
    "WhatsApp Chat - Picnic.zip": zipped({"_chat.txt": iphone("1/5/24, 9:00:00"), "00000012-list.txt": "Buns"}),
    "WhatsApp Chat with Tom.zip": zipped({"WhatsApp Chat with Tom.txt": android("1/5/24, 9:00"), "list.txt": "Buns"}),
    "result.json": json.dumps(TELEGRAM),
    "telegram.zip": zipped({"a/result.json": json.dumps({"chats": {"list": [TELEGRAM]}}), "a/files/list.txt": "Buns"}),
    "telegram-html.zip": zipped({"messages.html": TELEGRAM_HTML, "css/style.css": "p {}", "js/script.js": "go()"}),
    "message_1.json": json.dumps(MESSENGER),
    "message_1.html": MESSENGER_HTML,
    "encrypted.json": json.dumps({"messages": [{"senderName": a, "text": b, "type": "text"} for a, b in SENT]}),
    "instagram.zip": zipped(
        {
            "your_instagram_activity/messages/inbox/tom_1/message_1.json": json.dumps(MESSENGER),
            "your_instagram_activity/messages/inbox/tom_1/files/list.txt": "Buns",
            "ads_information/ads_viewed.html": "<p>An advert.</p>",
            "preferences/no-data.txt": "You have no data in this section",
        }
    ),
    "general.json": json.dumps(DISCORD),
    "general.txt": DISCORD_TEXT,
    "general.html": DISCORD_HTML,
    "general.csv": as_csv(
        ["AuthorID", "Author", "Date", "Content", "Attachments", "Reactions"],
        *([7, a, "2024-05-01T09:00:00", b, "", "thumbsup (1)"] for a, b in WITH_NOTICE),
    ),
    "own.csv": as_csv(["sender", "message"], *SENT),
    "own.jsonl": "\n".join(json.dumps({"author": a, "text": b, "reblog": {"text": f"Not {b}"}}) for a, b in SENT),
}


@pytest.mark.parametrize("name", CHATS)
def test_a_chat_is_its_messages_and_a_sender_is_a_voice(name):
    corpus = read(name, CHATS[name])
    assert (corpus.kind, corpus.text.splitlines()) == ("items", TEXTS)
    assert {work.voice: work.text for work in Corpus.read(name, voices=True).works} == VOICES


def test_no_phone_number_becomes_a_name():
    chat = "1/5/24, 9:00 - +44 7700 900123: hello\n1/5/24, 9:01 - \u202a+1 (555) 123‑4567\u202c: good day\n"
    corpus = read("Chat with +44 7700 900123.txt", chat, voices=True)
    assert [work.voice for work in corpus.works] == ["sender", "sender-2"]
    assert corpus.name == Corpus.read("Chat with +44 7700 900123.txt").works[0].name == "Chat"


def script(name, entries):
    return f"window.YTD.{name}.part0 = {json.dumps(entries, indent=2)}"


def tweet(text, **others):
    return {"tweet": {"id_str": "1", "full_text": text.replace("&", "&amp;"), **others}}


def toot(text, to="https://www.w3.org/ns/activitystreams#Public"):
    mention = '<span class="h-card"><a href="https://example.org/@sam">@<span>sam</span></a></span>'
    return {"type": "Create", "object": {"to": [to], "cc": [], "content": f"<p>{mention} {as_html(text)}</p>"}}


TWEETS = [
    tweet(f"@sam {FIRST} https://t.co/a1"),
    tweet("RT @sam: Not her words."),
    tweet("Nite: a slip", edit_info={"initial": {"editTweetIds": ["1", "2"]}}),
    tweet(SECOND),
]
BOOST = {"type": "Announce", "object": "https://example.org/1"}
OUTBOX = {"orderedItems": [BOOST, toot("A secret.", "https://example.org/sam"), *(toot(text) for _, text in SENT)]}
BULK = "x" * 20_000
ARCHIVES = {
    "twitter": {
        "Your archive.html": "<p>Enable scripts.</p>",
        "assets/js/main.js": BULK,
        "data/README.txt": "About this archive.",
        "data/account.js": script("account", [{"account": {"email": "ida@example.org"}}]),
        "data/like.js": script("like", [{"like": {"fullText": "Not her words."}}]),
        "data/tweets-part1.js": script("tweets", TWEETS),
        "data/tweets.js": script("tweets", [tweet(THIRD)]),
        "data/note-tweet.js": script("note_tweet", []),
        "data/tweets_media/1.mp4": BULK,
    },
    "mastodon": {
        "actor.json": json.dumps({"summary": "<p>A gardener.</p>"}),
        "likes.json": json.dumps({"orderedItems": ["https://example.org/1"]}),
        "outbox.json": json.dumps(OUTBOX),
        "media_attachments/files/1.png": BULK,
    },
    "discord": {
        "README.txt": "Welcome to your data.",
        "Activity/analytics/events-1.json": BULK,
        "Messages/index.json": "{}",
        "Messages/c1234567/channel.json": "{}",
        "Messages/c1234567/messages.json": json.dumps([{"ID": 1, "Timestamp": "", "Contents": f"<@!123456> {FIRST}"}]),
        "Messages/c2234567/messages.json": "[]",
        "Messages/c3234567/messages.csv": as_csv(
            ["ID", "Timestamp", "Contents", "Attachments"],
            *([1, "2024-05-01 09:00:00", text, "https://example.org/a.png"] for text in (SECOND, "", THIRD)),
        ),
    },
}


@pytest.mark.parametrize("form", ["folder", "zip", "tar.gz"])
@pytest.mark.parametrize("site", ARCHIVES)
def test_an_archive_gives_its_owners_posts_and_the_rest_is_not_charged(site, form, monkeypatch):
    for path, text in ARCHIVES[site].items():
        Path("folder", path).parent.mkdir(parents=True, exist_ok=True)
        Path("folder", path).write_text(text)
    Path("a.zip").write_bytes(zipped(ARCHIVES[site]))
    with tarfile.open("a.tar.gz", "w:gz") as archive:
        archive.add("folder", ".")
    if form != "tar.gz":
        monkeypatch.setattr(limits, "CORPUS_BYTES", 5000)
    corpus = Corpus.read("folder" if form == "folder" else f"a.{form}")
    assert (corpus.kind, corpus.text.splitlines()) == ("items", TEXTS)
    assert len(corpus.notes) < 8


def test_the_users_own_files_beside_an_export_are_read():
    corpus = read("a.zip", zipped(ARCHIVES["twitter"] | {"more.txt": "One more post"}))
    assert corpus.text.splitlines() == [*TEXTS, "One more post"]
    both = {"messages/inbox/tom_1/message_1.json": json.dumps(MESSENGER), "toots/outbox.json": json.dumps(OUTBOX)}
    assert read("a.zip", zipped(both)).text.splitlines() == TEXTS * 2


def test_a_long_post_is_read_once_and_whole():
    whole = "The hedge wants cutting, and so does the lawn. " * 8 + "That is all."
    files = {
        "data/note-tweet.js": script("note_tweet", [{"noteTweet": {"core": {"text": whole}}}]),
        "data/tweets.js": script("tweets", [tweet(f"{whole[:270]}… https://t.co/a1"), tweet("Wait for it…")]),
    }
    assert read("a.zip", zipped(files)).text.splitlines() == [whole, "Wait for it…"]


def test_a_damaged_export_is_named():
    with pytest.raises(CorpusError, match=r"outbox\.json: line 1 is not JSON"):
        read("a.zip", zipped({"outbox.json": json.dumps(OUTBOX)[:-9]}))


SRT = """1
00:00:01,000 --> 00:00:03,000
{\\an8}<i>Has anyone seen</i>
the garden

2
00:00:03,100 --> 00:00:04,000
<font color="#fff">shears?</font>

3
00:00:04,500 --> 00:00:05,000
[door slams]

4
00:00:05,500 --> 00:00:06,000
- No.
- TOM: Try shed
42

5
00:00:16,000 --> 00:00:17,000
No.

6
00:00:17,000 --> 00:00:18,000
No.
"""
VTT = """WEBVTT - a play

STYLE
::cue { color: red }

opening
00:01.000 --> 00:03.000 align:start
<v.loud Ida>Has anyone seen
the garden</v>

NOTE a remark
of two lines

00:03.100 --> 00:04.000
<c.red>shears?</c>

second-cue
00:05.500 --> 00:06.000
<v Sam>No.
<v Tom>Try&nbsp;shed
42

00:16.000 --> 00:17.000
No.

00:17.000 --> 00:18.000
No.
"""


@pytest.mark.parametrize(
    ("name", "content"), [("a.srt", SRT.replace("\n", "\r\n")), ("a.txt", SRT), ("a.vtt", VTT), ("b.txt", VTT)]
)
def test_subtitles_are_what_is_said(name, content):
    assert read(name, content).text == "Has anyone seen the garden shears?\nNo.\nTry shed 42\nNo.\nNo.\n"
    assert {work.voice: work.text for work in Corpus.read(name, voices=True).works}["Tom"] == "Try shed 42\n"


def test_rolling_captions_give_each_line_once():
    lines, cues = ["so today we plant", "the early beans", "[Music]", "in rows of four"], []
    for second, (before, line) in enumerate(zip([" ", *lines], lines, strict=False)):
        timed = line.replace(" ", f"<00:00:0{second}.500><c> </c>")
        cues.append(f"00:00:0{second}.000 --> 00:00:0{second}.990 align:start position:0%\n{before}\n{timed}\n")
        cues.append(f"00:00:0{second}.990 --> 00:00:0{second + 1}.000 align:start position:0%\n{line}\n \n")
    corpus = read("a.en.vtt", "WEBVTT\nKind: captions\nLanguage: en\n\n" + "\n".join(cues))
    assert corpus.text.splitlines() == [line for line in lines if line != "[Music]"]


def test_a_talk_is_cut_at_its_sentences_and_not_at_its_cues():
    sentences = [f"In week {n} we sow the next row of beans." for n in range(12)]
    lines = textwrap.wrap(" ".join(sentences), 29)
    cues = (f"{n}\n00:00:{n:02},000 --> 00:00:{n:02},900\n{line}\n\n" for n, line in enumerate(lines))
    read_lines = read("a.srt", "".join(cues)).text.splitlines()
    assert " ".join(read_lines) == " ".join(sentences)
    assert all(line.endswith("beans.") and len(line) < 200 for line in read_lines)


POSTS = [f'Day {n}: the beans, {"truly " * (n % 7)}grow by the "new" fence' for n in range(30)]


@pytest.mark.parametrize("stop", ["", "."])
@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.txt", "\n".join),
        ("a.txt", lambda posts: "\n".join(["Post", *posts, "RT @sam: Not her words"])),
        ("a.txt", lambda posts: as_csv(*zip(posts))),
        ("a.txt", lambda posts: as_csv(*zip(posts)).replace("\r", "  \r")),
        ("a.txt", lambda posts: as_csv(["id", "text"], *enumerate(posts))),
        ("a.txt", lambda posts: "".join(f"<|startoftext|>{post}<|endoftext|>\n" for post in posts)),
        ("a.csv", "\n".join),
        ("a.tsv", "\n".join),
        ("a.csv", lambda posts: as_csv(["Content"], *zip(posts[:-1]), [posts[-1].replace(" ", "\n", 1)])),
        ("a.txt", lambda posts: as_csv(["Content"], *zip(posts[:-1]), [posts[-1].replace(" ", "\n", 1)])),
        ("a.json", lambda posts: json.dumps([f"<p>{post.replace(chr(34), '&#34;')}</p>" for post in posts])),
        ("a.html", lambda posts: "".join(f"<li>{post}</li>" for post in posts)),
        ("a.md", lambda posts: "".join(f"- {post}\n" for post in posts)),
    ],
)
def test_short_texts_are_items_whatever_holds_them(name, write, stop):
    posts = [post + stop for post in POSTS]
    corpus = read(name, write(posts))
    assert (corpus.kind, corpus.text.splitlines()) == ("items", posts)


def test_small_lettered_lines_of_like_length_are_not_wrapped_prose():
    posts = [f"on day {n} the beans grew by the fence and nobody came to look" for n in range(20)]
    assert read("a.txt", "\n".join(posts)).text.splitlines() == posts


def test_a_song_and_a_title_at_the_end_of_a_cue():
    cues = ["♪ over the hill ♪", "Go and ask Mr.", "Reed."]
    text = "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{cue}\n\n" for n, cue in enumerate(cues))
    assert read("a.srt", text).text == "over the hill\nGo and ask Mr. Reed.\n"


def test_text_that_was_decoded_wrongly_is_mended():
    assert read("a.csv", f"id,text\n1,{FIRST.encode().decode('cp1252')} <3\n").text == f"{FIRST} <3\n"
