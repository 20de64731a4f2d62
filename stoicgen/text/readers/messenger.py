"""Meta's export of Messenger and Instagram chats."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from stoicgen.text.readers.document import Document, Message

if TYPE_CHECKING:
    from bs4 import Tag

NOT_WRITTEN = ("users", "missed", "is_unsent", "isUnsent")
NOTICE_TYPES = ("Call", "Subscribe", "Unsubscribe", "placeholder")
# The export puts these where the text goes, and marks them in no way.
NOTICE = re.compile(
    r"(?:Liked a message|Reacted \S+ to your message|(?:You can now (?:call|message)|You are now connected) .*"
    r"|Say hi to your new Facebook friend, .*|The (?:video |audio )?(?:call|chat) ended)\.?"
)
DEED = re.compile(
    r" (?:sent (?:an? |\d+ )(?:attachment|photo|video|sticker|GIF|link|voice message|(?:live )?location)s?"
    r"|(?:un|)(?:sent|pinned|liked) a message|reacted \S+ to your message|shared a (?:story|post|reel)"
    r"|(?:added|removed) .+ (?:to|from) the group|(?:left|created|joined) the (?:group|call|video (?:call|chat))"
    r"|(?:started|missed) (?:an?|your) (?:video |audio )?(?:call|chat)(?: from .+)?|named the group .+"
    r"|changed the (?:group photo|chat theme|theme to .+)|(?:set|cleared) (?:the|your|\w+ own) (?:nickname|emoji).*"
    r"|set the quick reaction to \S+|created a poll: .+|voted for \".+ in the poll.*)\.?\Z"
)


def read_json(value: Any, name: str) -> Document | None:
    messages = value["messages"]
    if not any(key in each for each in messages for key in ("content", "sender_name", "senderName")):
        return None
    written = (
        each
        for each in sorted(messages, key=lambda each: each.get("timestamp_ms", 0))
        if not any(map(each.get, NOT_WRITTEN)) and each.get("type") not in NOTICE_TYPES and "call_duration" not in each
    )
    # Encrypted chats are exported apart, under other keys.
    found = ((m.get("content") or m.get("text"), m.get("sender_name") or m.get("senderName")) for m in written)
    return _document(name, ((_as_utf8(text), sender and _as_utf8(sender)) for text, sender in found if text))


def read_html(page: "Tag", name: str) -> Document | None:
    from stoicgen.text.markup import text_of

    messages: list[Message] = []
    for card in page.find_all(class_="_a6-g"):
        sender, body = card.find(class_="_a6-h"), card.find(class_="_a6-p")
        if sender and body:
            # The text is the second of the body's parts; the others hold attachments and reactions.
            part = body.select_one(":scope > div > div:nth-child(2)")
            messages.append((text_of(part or body), sender.get_text()))
    return _document(name, reversed(messages)) if messages else None


def _document(name: str, messages: Iterable[Message]) -> Document:
    written = ((text.removesuffix(" (edited)"), sender) for text, sender in messages if not _is_notice(text, sender))
    return Document.of_messages(name, written, "Messenger")


def _is_notice(text: str, sender: str | None) -> bool:
    text = text.strip()
    if deed := DEED.search(text[:300]):
        subject = text[: deed.start()]
        return subject == "You" or (sender or "").startswith(subject) or deed[0] == " sent an attachment."
    return NOTICE.fullmatch(text) is not None


def _as_utf8(text: str) -> str:
    """Meta writes each byte of UTF-8 as a character."""
    try:
        return text.encode("latin-1").decode()
    except UnicodeError:
        return text
