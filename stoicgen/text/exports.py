"""Which files of a site's export hold its writing. The rest, which can be gigabytes, is never opened."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate


@dataclass(frozen=True)
class Layout:
    """Patterns for paths below the export's top folder, which may hold the user's own files too."""

    source: str
    marker: str  # a file that shows the export to be there
    owned: str  # what the export may hold
    wanted: str  # what of that is read


_TWEETS = r"(?:tweets?|note-tweet|community-tweet)(?:-part\d+)?\.js"
_MONTH = r"data/js/tweets/[\d_]+\.js"
_CHANNEL = r"c?\d{6,}/messages\.(?:json|csv)"
# Its folders may be named in the owner's language.
_DISCORD_FILES = r"(?i:account|activit\w+|ads|messages|programs|servers)/.*|.*/(?:channel|events-[\w-]+)\.json"
_THREAD = r"message_\d+\.(?:json|html)"
_THREADS = rf"(?:your_\w+_activity/)?messages/[^/]+/[^/]+/{_THREAD}"
_TELEGRAM = r"result\.json|(?:chats/chat_\d+/)?messages\d*\.html"
_TELEGRAM_FOLDERS = (
    r"(?:chats|contacts|css|files|images|js|lists|stickers|profile_pictures|\w*video_\w+|voice_messages)"
)
LAYOUTS = (
    Layout("Twitter", rf"data/{_TWEETS}", r"(?:data|assets)/.*|Your archive\.html", rf"data/{_TWEETS}"),
    Layout("Twitter", r"account\.js", r"[\w-]+\.js|README\.txt|\w+_media/.*", _TWEETS),
    Layout("Twitter", _MONTH, r"(?:data|css|img|js|lib)/.*|index\.html|README\.txt|tweets\.csv", _MONTH),
    Layout("Mastodon", r"outbox\.json", r"(?:actor|likes|bookmarks)\.json|media_attachments/.*", r"outbox\.json"),
    Layout("Discord", rf"[^/]+/{_CHANNEL}", rf"{_DISCORD_FILES}|README\.txt", rf"[^/]+/{_CHANNEL}"),
    Layout("Messenger", _THREADS, r".+\.(?:json|html)|.+/no-data\.txt", _THREADS),
    Layout("Messenger", _THREAD, r"files/.*", ""),
    Layout("Telegram", _TELEGRAM, rf"{_TELEGRAM_FOLDERS}/.*|export_results\.html", _TELEGRAM),
    Layout("WhatsApp", r"_chat\.txt", r"\d{8}-.*", ""),
    Layout("WhatsApp", r"[^/]*WhatsApp[^/]*\.txt", r"[^/]*-WA\d+[^/]*|[^/]+\.vcf", ""),
    Layout("saved page", r"[^/]+\.html?", r"[^/]+_[Ff]iles/.*\.(?:js|css|html?|download)", ""),
)
_MARKERS = [(layout, re.compile(rf"(.*?/)??(?:{layout.marker})")) for layout in LAYOUTS]


def unwanted(paths: list[str], container: str) -> tuple[set[str], Counter[str]]:
    """The paths in a folder or an archive that an export holds beside its writing; and how many, by source."""
    if "whatsapp" in container.lower() and container.endswith(".zip"):
        # Attachments keep their own names, and only the archive's name tells which file is the chat.
        chat = next((path for path in paths if path in ("_chat.txt", f"{container[:-4]}.txt")), None)
        if chat:
            return set(paths) - {chat}, +Counter({"WhatsApp": len(paths) - 1})
    tops: dict[str, set[Layout]] = {}
    wanted = set()  # by one export, though it lies in another's folder
    for path in paths:
        for layout, marker in _MARKERS:
            if found := marker.fullmatch(path):
                tops.setdefault(found[1] or "", set()).add(layout)
                wanted.update([path] if re.fullmatch(layout.wanted, path[len(found[1] or "") :]) else [])
    sources = {}
    for path in (each for each in paths if each not in wanted):
        for top in accumulate((f"{folder}/" for folder in path.split("/")[:-1]), initial=""):
            below = path[len(top) :]
            for layout in sorted(tops.get(top, ()), key=LAYOUTS.index):
                if re.fullmatch(layout.owned, below) and not re.fullmatch(layout.wanted, below):
                    sources[path] = layout.source
    return set(sources), Counter(sources.values())
