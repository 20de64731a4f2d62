"""A chat exported from WhatsApp, on an iPhone or on Android, in any locale."""

import re

from stoicgen.text.cleaning import LINE_END
from stoicgen.text.readers.document import Document

MARK = "\u200e"  # an iPhone puts it before whatever the app wrote itself
DIRECTION = "[\u200e\u200f\u202a-\u202e]"
_DATE = r"\d{1,4}\u200f?[./-] ?\d{1,2}\u200f?[./-] ?\d{1,4}\.?"
_TIME = r"\d{1,2}[:.]\d\d"
_WORDS = r"[^\d\n\]:–-]{0,16}"  # such as "klo", "p. m." and "下午"
STAMP = re.compile(
    rf"^({DIRECTION}*)(?:"
    rf"\[{DIRECTION}*(?:{_DATE}{_WORDS}{_TIME}(?:[:.]\d\d)?{_WORDS}|{_TIME}(?::\d\d)?{_WORDS}{_DATE})\] "  # iPhone
    rf"|(?:{_DATE}{_WORDS}{_TIME}{_WORDS}|{_TIME}{_WORDS}{_DATE} )[-–] "  # Android
    rf"|{_DATE},? {_TIME}:\d\d(?:\s[AP]M)?: )",  # older iPhones
    re.MULTILINE,
)
SENDER = re.compile(r'([^:\n"“„«]{1,60}):(?:\s|\Z)')
LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|CRITICAL|FATAL)\b")
MENTION = re.compile("@\u2068([^\u2069\n]*)\u2069")
EDITED = re.compile(rf"\s{DIRECTION}?<[^\W\d][^<>\n]* [^<>\n]+>\Z|\s<attached: [^>]*>")
ATTACHMENT = re.compile(
    rf"\A{DIRECTION}?(?:\S+-WA\d+\.\w+|.+\.(?:jpe?g|png|webp|mp[34]|opus|m4a|pdf|vcf|docx?|xlsx?|pptx?|txt|zip))"
    r" \([^()\n]+\)(?:\n.*\.\w{3,4}\Z)?"
)
# Android marks these in no way. In angle brackets stands "Media omitted", in whatever language.
NOTICE = re.compile(
    r"<[^<>\n]+>|null|POLL:\n.*|\w+: https://maps\.google\.com/\S*|(?:live location shared|Missed (?:voice|video) call"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted|Waiting for this message"
    r"|Messages (?:and calls|to this \w+) are (?:now secured with )?end-to-end encrypt.*"
    r"|This message was deleted|You deleted this message"
    r"|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Verpasster (?:Sprach|Video)anruf"
    r"|Se eliminó este mensaje|Eliminaste este mensaje|Este mensaje fue eliminado|(?:Video)?llamada (?:de voz )?perdida"
    r"|Ce message a été supprimé|Vous avez supprimé ce message|Appel (?:vocal|vidéo) manqué"
    r"|(?:Esta mensagem foi|Mensagem) apagada|Você apagou esta mensagem|Chamada de (?:voz|vídeo) perdida"
    r"|Questo messaggio è stato eliminato|Hai eliminato questo messaggio"
    r"|Dit bericht is verwijderd|(?:U|Je) hebt dit bericht verwijderd|Bu mesaj silindi|Bu mesajı sildiniz"
    r"|Pesan ini (?:telah )?dihapus|Anda menghapus pesan ini"
    r"|(?:Данное|Это) сообщение удалено|Вы удалили (?:данное|это) сообщение|(?:تم حذف|لقد حذفت) هذه الرسالة)\.?",
    re.IGNORECASE | re.DOTALL,
)


def read(text: str, name: str) -> Document | None:
    start = STAMP.search(_evened(text[:1000]))
    if not start or len(start.string[: start.start()].strip().splitlines()) > 2:
        return None
    parts = STAMP.split(_evened(text))
    # What has a time but no sender is a notice, such as "Ann left".
    sent = [
        (_written(entry[sender.end() :].strip(), is_marked=bool(marks)), _name(sender[1]))
        for marks, entry in zip(parts[1::2], parts[2::2], strict=True)
        if (sender := SENDER.match(entry))
    ]
    is_log = 2 * sum(bool(LOG_LEVEL.search(sender)) for _, sender in sent) > len(sent)
    is_diary = 3 * len(sent) < len(parts) // 2
    return None if is_log or is_diary else Document.of_messages(name, sent, "WhatsApp")


def _evened(text: str) -> str:
    """Short of `normalise`, which would remove the marks that this reader goes by."""
    return LINE_END.sub("\n", text).replace("\xa0", " ")


def _written(message: str, is_marked: bool) -> str:
    """What the sender typed: of a picture, only the caption."""
    message = EDITED.sub("", ATTACHMENT.sub("", message))
    if MARK in message and (is_marked or message.endswith(" omitted")):
        message = message.rpartition(MARK)[0]
        message = "" if re.search(rf"{MARK}|\.\w{{3,4}}\s*\Z", message) else message  # a document's name and size
    if message.startswith(MARK) or NOTICE.fullmatch(message.strip()):
        return ""
    return MENTION.sub(lambda found: "@" + re.sub(r"\W+", "_", found[1]), message).replace(MARK, "")


def _name(sender: str) -> str:
    """A tilde stands before someone who is not in the address book."""
    return " ".join(re.sub(DIRECTION, "", sender).lstrip("~").split())
