"""Discord's own data package, and DiscordChatExporter's JSON, CSV, text and HTML."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from stoicgen.text.readers.document import Document, Message
from stoicgen.text.readers.table import Table

if TYPE_CHECKING:
    from bs4 import Tag

OWNER = "me"  # a data package holds only its owner's messages, and names no sender
WRITTEN_TYPES = ("Default", "Reply", 0, 19)
# The exporter's words for what happened, which CSV and text don't mark.
NOTICE = re.compile(
    r"(?:Joined the server|Pinned a message|Started a thread|Left the group|Changed the channel (?:icon|name)"
    r"|(?:Added|Removed) (?:a recipient|.{1,40} (?:to|from) the group)|Started a call that lasted [\d,]+ minutes)\."
    r"|Changed the channel name: .*"
)
MENTION = re.compile(r"<@[!&]?(\d+)>")
EMOJI = re.compile(r"<a?(:\w+:)\d+>")
CODES = re.compile(r" ?<(?:#\d+|t:\d+(?::\w)?)>")  # of channels and times
TEXT_START = re.compile(r"={20,}\s+Guild: ")
TEXT_HEADER = re.compile(r"^\[[^\]\n]{0,30}\d[:.]\d\d[^\]\n]{0,12}\] (.+?)(?: \(pinned\))?$", re.MULTILINE)
TEXT_EXTRAS = re.compile(
    r"^(?:\{(?:Attachments|Embed|Stickers|Reactions|Components|Forwarded Message)\}$|={20,}\nExported )", re.MULTILINE
)


def read_json(value: Any, name: str) -> Document | None:
    if isinstance(value, list) and {"Timestamp", "Contents"} <= value[0].keys():
        return _document(name, ((each["Contents"] or "", OWNER) for each in value))
    messages = value if isinstance(value, list) else value["messages"]
    if not isinstance(messages[0]["author"], dict) or "content" not in messages[0]:
        return None
    written = (each for each in messages if each.get("type", 0) in WRITTEN_TYPES and not each["author"].get("isBot"))
    return _document(name, map(_message, written))


def read_table(table: Table) -> Document | None:
    if {"ID", "Timestamp", "Contents"} <= table.columns.keys():
        return _document(table.name, ((text, OWNER) for text in table.columns["Contents"]))
    if {"Author", "Date", "Content", "Attachments"} <= table.columns.keys():
        return _document(table.name, table.messages("Content"))
    return None


def read_text(text: str, name: str) -> Document | None:
    if not TEXT_START.match(text):
        return None
    parts = TEXT_HEADER.split(text.replace("\r\n", "\n"))
    return _document(name, zip((TEXT_EXTRAS.split(body)[0] for body in parts[2::2]), parts[1::2], strict=True))


def read_html(page: "Tag", name: str) -> Document | None:
    log = page.find(class_="chatlog")
    if not log:
        return None

    def messages() -> Iterator[Message]:
        for group in log.find_all(class_="chatlog__message-group"):
            author = group.find(class_=["chatlog__author", "chatlog__author-name"])
            if not author or group.find(class_=["chatlog__author-tag", "chatlog__bot-tag"]):
                continue
            for content in group.find_all(class_="chatlog__content"):
                for part in content.find_all(True):
                    classes = part.get_attribute_list("class")
                    if part.name in ("img", "br"):
                        part.replace_with(str(part.get("alt", "\n")))  # an emoji is a picture
                    elif "chatlog__edited-timestamp" in classes:
                        part.extract()
                    elif "chatlog__markdown-mention" in classes:
                        part.string = part.get_text().replace(" ", "_")
                yield content.get_text(), str(author.get("title") or author.get_text())

    return _document(name, messages())


def _message(message: Any) -> Message:
    text = message["content"] or ""
    for person in message.get("mentions", ()):
        shown = person.get("nickname") or person.get("name") or ""
        text = text.replace(f"@{shown}", f"@{shown.replace(' ', '_')}")  # so that the whole name is one handle
    return text, message["author"].get("name") or message["author"]["username"]


def _document(name: str, messages: Iterable[Message]) -> Document:
    written = (
        (MENTION.sub(r"@user\1", EMOJI.sub(r"\1", CODES.sub("", text))), sender and re.sub(r"#\d{4}\Z", "", sender))
        for text, sender in messages
        if not NOTICE.fullmatch(text.strip())
    )
    return Document.of_messages(name, written, "Discord")
