"""Telegram Desktop's export, of one chat or of all, less service messages and what was forwarded."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from stoicgen.text.readers.document import Document, Message

if TYPE_CHECKING:
    from bs4 import Tag

SOURCE = "Telegram"


def read_json(value: Any, name: str) -> Document | None:
    lists = [value[key]["list"] for key in ("chats", "left_chats") if key in value]
    chats = [chat for each in lists for chat in each] or [value]
    messages = [message for chat in chats for message in chat.get("messages", ())]
    if not any("text" in each for each in messages) or "senderName" in messages[0]:
        return None
    written = (each for each in messages if each.get("type") != "service" and "forwarded_from" not in each)
    return Document.of_messages(name, ((_joined(each.get("text") or ""), each.get("from")) for each in written), SOURCE)


def read_html(page: "Tag", name: str) -> Document | None:
    from stoicgen.text.markup import text_of

    history = page.find(class_="history")
    if not history or not history.select_one(".message > .body"):
        return None

    def messages() -> Iterator[Message]:
        sender = None  # named only on the first of several messages
        for part in history.select(".message.default > .body > :is(.from_name, .text)"):
            if "from_name" in part["class"]:
                sender = next(part.stripped_strings, None)
            else:
                yield text_of(part), sender

    return Document.of_messages(name, messages(), SOURCE)


def _joined(text: Any) -> str:
    """A formatted message is a list of plain and marked stretches."""
    return "".join(part if isinstance(part, str) else part["text"] for part in text) if isinstance(text, list) else text
