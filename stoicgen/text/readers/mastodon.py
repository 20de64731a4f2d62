"""A Mastodon archive's outbox: the account's own posts, less boosts and direct messages."""

from typing import Any

from stoicgen.text.readers.document import Document


def read_json(value: Any, name: str) -> Document | None:
    activities = value["orderedItems"]
    if not all(isinstance(each, dict) for each in activities):
        return None  # likes and bookmarks, which are only links
    from stoicgen.text.markup import fragment_text

    posts = (each["object"] for each in activities if each.get("type", "Create") == "Create")
    texts = (post.get("content") or "" for post in posts if isinstance(post, dict) and not _is_direct(post))
    return Document.of_messages(name, ((fragment_text(text), None) for text in texts), "Mastodon")


def _is_direct(post: Any) -> bool:
    audience = [*(post.get("to") or ()), *(post.get("cc") or ())]
    return bool(audience) and not any(each.endswith(("Public", "/followers")) for each in audience)
