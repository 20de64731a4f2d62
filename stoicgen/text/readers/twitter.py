"""A Twitter (X) archive: the account's own posts."""

import re
from collections.abc import Iterator
from typing import Any

from stoicgen.text.readers.document import Document

SOURCE = "Twitter"
SCRIPT = re.compile(r"\s*(?:window\.YTD|Grailbird\.data)\.[\w.]+\s*=\s*")  # what makes a script of the JSON
RETWEET = re.compile(r"^RT @\w+.*\n*", re.MULTILINE)
CUT_SHORT = re.compile(r"…(?: https://t\.co/\w+)*\Z")
NOT_WORDS = re.compile(r"@\w+|https?://\S+|\W+")
SAME_START = 50  # letters


def read_json(value: Any, name: str) -> Document | None:
    from ftfy.fixes import unescape_html

    first = value[0]
    if "noteTweet" in first:
        notes = (entry["noteTweet"] for entry in value)
        texts = [(note.get("core") or note["noteTweetResults"])["text"] for note in notes]
    elif isinstance(first.get("tweet"), dict) or "full_text" in first or {"id_str", "text"} <= first.keys():
        tweets = (entry.get("tweet", entry) for entry in value)
        texts = [tweet.get("full_text") or tweet.get("text", "") for tweet in tweets if _is_own_and_current(tweet)]
    else:
        return None
    own = (unescape_html(text) for text in texts if not RETWEET.match(text))
    return Document.of_messages(name, ((text, None) for text in own), SOURCE)


def without_cut_copies(documents: list[Document]) -> Iterator[Document]:
    """An archive has each long post twice: whole in one file, and cut short in another."""
    posts = (text for each in documents if each.source == SOURCE for text, _ in each.messages or ())
    whole = {_start(text) for text in posts if len(text) > 2 * SAME_START and not CUT_SHORT.search(text)}
    for document in documents:
        if document.source == SOURCE and document.messages:
            kept = (each for each in document.messages if not (CUT_SHORT.search(each[0]) and _start(each[0]) in whole))
            document = Document.of_messages(document.name, kept, SOURCE)
        yield document


def _is_own_and_current(tweet: Any) -> bool:
    """Each version of an edited post is in the archive, and lists them all, the newest last."""
    edits = tweet.get("edit_info", {})
    versions = (edits.get("initial") or edits.get("edit", {}).get("editControlInitial", {})).get("editTweetIds", [])
    return "retweeted_status" not in tweet and tweet.get("id_str") not in versions[:-1]


def _start(text: str) -> str:
    return NOT_WORDS.sub("", text)[:SAME_START]
