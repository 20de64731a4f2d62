"""Removing e-mail addresses, phone numbers, links and @handles, and closing the gaps that they leave."""

import re
from collections import Counter

from stoicgen.text.sentences import CLOSING

_LATIN = "A-Za-z0-9_\u00c0-\u024f"  # not \w, which would take in the unspaced text round an address
_DOMAIN = rf"(?:[{_LATIN}-]{{1,63}}\.){{1,8}}"
_IN_LINK = r'[^\s<>"“”‘’«»()\[\]{}…—\u2190-\u2bff\u3000-\u9fff\uff00-\uffef\U0001f000-\U0001faff]'
_PATH = rf"(?:{_IN_LINK}|\({_IN_LINK}{{0,100}}\))*(?<![.,;:!?'*])…?"
# Without "www." or a path, only endings that are not also words, since people leave out the space after a stop.
_ENDINGS = "com|org|net|edu|gov|io|info|biz|dev|app|xyz|tv|uk|de|fr|nl|ru|ca|au|nz|eu|ch|pl|jp|cn|br"
_START = rf"(?<![{_LATIN}])"

EMAIL = rf"{_START}(?:mailto:)?[{_LATIN}][{_LATIN}.+%'-]{{0,63}}@{_DOMAIN}[A-Za-z]{{2,24}}(?![{_LATIN}])"
LINK = (
    rf"{_START}(?:(?i:https?|s?ftp)://{_PATH}|(?i:www)\.(?=[{_LATIN}-]+\.\w){_PATH}"
    rf"|(?<![.-]){_DOMAIN}(?:[a-z]{{2,7}}/(?=[\w@#?~]){_PATH}|(?:{_ENDINGS})(?![{_LATIN}'’]|\.\w)/?))"
)
_TIME_OR_PRICE = r"\d{1,4}(?:[.:,]\d+)?(?i:[ap]m|h|ish|k)?\b"
HANDLE = (
    rf"(?<![{_LATIN}@])(?:(?<!\S)\.)?@(?!{_TIME_OR_PRICE})"
    rf"(?:[{_LATIN}]+(?:[.-][a-z0-9_]+)*(?:@{_DOMAIN}[a-z]{{2,24}}|#\d{{4}})?|(?<!\w@)\w{{1,20}})(?:['’]s\b)?"
)
_GAP = r"[ \xa0\u202f.\u2010-\u2013-]"
_DATE = r"(?:\d\d?[./-]\d\d?[./-](?:\d\d){1,2}|\d{4}[./-]\d\d?[./-]\d\d?)(?![./-]?\d)"
_GROUPS = rf"(?:{_GAP}?\(\d{{1,5}}\){_GAP}?\d++|(?:{_GAP}|/| / | - )\d{{2,}}+)"
_END = r"(?![\d%]|[.,:]\d|[A-Za-z]{2})"
PHONE = (
    rf"(?<![{_LATIN}$€£¥#+])(?<!\d[.,:/-])(?:"
    rf"(?P<international>(?:\(?\+|00)[1-9]\d*+\)?(?:{_GAP}\d(?={_GAP}\d\d))?{_GROUPS}{{0,6}})"
    rf"|(?P<shaped>(?:[18]{_GAP}?)?\(\d{{2,3}}\){_GAP}?\d{{3,5}}{_GAP}?(?:\d{{4}}|\d\d{_GAP}\d\d)"
    rf"|(?:1{_GAP})?[2-9]\d\d{_GAP}\d{{3}}{_GAP}\d{{4}}"
    rf"|1[3-9]\d[ -]\d{{4}}[ -]\d{{4}}|555-\d{{4}}|[2-9]\d\d-(?!20)[2-9]\d{{3}}(?<!0))"
    rf"|(?<!\d )(?!{_DATE})(?:(?P<national>\(?0[1-9]\d*+\)?{_GROUPS}{{0,4}})|\d++(?:{_GAP}\d{{2,}}+){{0,4}})"
    rf"){_END}"
)
# Before a number of no telling shape.
PHONE_CUE = re.compile(
    r"(?:\b(?:call|ring|text|dial|(?:tele|cell)?phone|tel|tél|mobile|cell|fax|whatsapp|(?:my|his|her|our|new) number"
    r"|telefon[oe]?|teléfono|móvil|handy|nummer|n[uú]m[eé]ro|тел|телефон)\b|电话|手机|電話|[📞☎📱])"
    r"(?:\W{0,3}(?:me|us|him|her|them|number|no|is|ist|es|est|on|at|是|号码?)){0,3}\W{0,3}\Z",
    re.IGNORECASE,
)
_CLOCK = r"(?:[01]?\d|2[0-3])[.:]?[0-5][05]"
NOT_PHONE = re.compile(
    r"(?:(?:1\d|20)\d\d\W){1,4}(?:1\d|20)\d\d|\d\d \d\d (?:19|20)\d\d.*"  # years, and a date
    rf"|{_CLOCK}(?:\W{_CLOCK})+"
    r"|\+?\d{1,3}(?:\W\d{3})*\W000|\d\d0 \d\d0 \d\d00"  # round amounts
)
ADDRESS = re.compile(rf"(?P<email>{EMAIL})|(?P<link>{LINK})|(?P<handle>{HANDLE})|{PHONE}")
# Every address holds one of these, and they are quick to find.
SIGN = re.compile(r"[@.:0-9](?:(?<=@)|(?<=\.)[a-z]{2}|(?<=:)//|(?<=\d)(?:[^\w\n]{0,3}\d){6}|(?<=[wW]{3}\.))")
NAMES = {"email": "e-mail address(es)", "phone": "phone number(s)", "link": "link(s)", "handle": "@handle(s)"}

# Control characters, which normalised text never has, stand in for addresses until the gaps are closed.
STAND_INS = {"email": "\x01", "phone": "\x01", "link": "\x02", "handle": "\x03"}
_ANY = "[\x01-\x03]"
_LEAD = r"\b(?:at|on|to|via|from|with|by|cc)\b:? +|\b(?:tel|phone|mobile|fax|e-?mail)(?:\.?:|\.) *"
MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]*)\]\(\x02\)")
BRACKETED = re.compile(rf"[(\[<“\"](?:see |{_LEAD})?({_ANY})(?:[ ,]*{_ANY})*[)\]>”\"]")
GAP = re.compile(
    rf"(?P<lead>{_LEAD})?(?P<first>{_ANY})(?:[ ,/&]*(?:(?:and|or) +)?(?:{_LEAD})?{_ANY})*"
    r"(?P<after>[,;:.!?]*(?: +[,;:.!?–—-]+(?!\S))? *)",
    re.IGNORECASE,
)


def remove_addresses(text: str, counts: Counter[str]) -> str:
    """From normalised text. Only lines that hold one change, and a line that holds nothing else goes."""
    pieces, position = [], 0
    while sign := SIGN.search(text, position):
        start = text.rfind("\n", position, sign.start()) + 1 or position
        end = text.find("\n", sign.start()) + 1 or len(text)
        whole = text[start:end].removesuffix("\n")
        line = _without_addresses(whole, counts)
        pieces.append(text[position:start])
        if line.strip():
            pieces.append(line + text[start + len(whole) : end])
        elif text[end : end + 1] == "\n" and text[max(0, start - 2) : start] in ("", "\n\n"):
            end += 1  # the blank line after a paragraph goes with it
        position = end
    return "".join([*pieces, text[position:]]) if pieces else text


def describe(counts: Counter[str]) -> str:
    removed = ", ".join(f"{counts[key]:,} {name}" for key, name in NAMES.items() if counts[key])
    return f"removed {removed}; --keep-addresses keeps them"


def _without_addresses(line: str, counts: Counter[str]) -> str:
    def stand_in(found: re.Match[str]) -> str:
        key = found.lastgroup if found.lastgroup in NAMES else "phone"
        if key == "phone" and not _is_phone_number(found):
            return found[0]
        counts[key] += 1
        return STAND_INS[key]

    marked = ADDRESS.sub(stand_in, line)
    if marked == line:
        return line
    marked = BRACKETED.sub(r"\1", MARKDOWN_LINK.sub(r"\1", marked))
    pieces: list[str] = []
    position = 0
    for gap in GAP.finditer(marked):
        pieces.append(_closed(marked[position : gap.start()], gap, is_first=not any(pieces[-3:])))
        position = gap.end()
    rest = "".join([*pieces, marked[position:]]).rstrip()
    return rest if rest.strip(" .,;:!?()[]<>*-–—") else ""


def _is_phone_number(found: re.Match[str]) -> bool:
    number, before = found[0], found.string[max(0, found.start() - 40) : found.start()]
    digits = sum(map(str.isdigit, number))
    if "ISBN" in before[-12:] or NOT_PHONE.fullmatch(number) or not 7 <= digits <= 15:
        return False
    if found["shaped"] or (found["international"] and digits >= 10) or (found["national"] and 10 <= digits <= 12):
        return True
    is_spaced_out = found["international"] and number.startswith("+") and digits >= 8 and " " in number
    return bool(is_spaced_out or PHONE_CUE.search(before))


def _closed(before: str, gap: re.Match[str], is_first: bool) -> str:
    """The text before a run of addresses, with the punctuation that now belongs after it."""
    lead, first, rest = gap["lead"] or "", gap["first"], gap.string[gap.end() : gap.end() + 1]
    marks = gap["after"].rstrip()
    word = lead.strip().lower()
    # "The kettle is on" may well end before a name, or before the link that ends a post.
    ends_post = first == "\x02" and not rest.isalnum() and not marks
    if (first == "\x03" and word == "on") or (ends_post and word not in ("at", "via")):
        before += lead
    if is_first and not before.strip():
        return before
    kept = before.rstrip()
    if marks or not rest:
        kept = kept.rstrip(" ,;:–—-")
    if kept.endswith((".", "!", "?", "(")):
        marks = ""
    is_spaced = gap["after"].endswith(" ") or (before.endswith(" ") and not marks and rest not in CLOSING)
    return kept + marks + (" " if is_spaced and not kept.endswith("(") else "")
