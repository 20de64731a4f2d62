"""SRT, WebVTT and SubStation subtitles: what is said, with each sentence in one piece."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from stoicgen.errors import CorpusError
from stoicgen.text.cleaning import LINE_END
from stoicgen.text.decoding import NotTextError
from stoicgen.text.kinds import USUAL_POST
from stoicgen.text.readers.document import Document, Message
from stoicgen.text.sentences import STOPS, ends_sentence, split_sentences
from stoicgen.text.words import is_unspaced

SUFFIXES = (".srt", ".vtt", ".ass", ".ssa")
SRT_START = re.compile(r"\s*\d+\s+\d+:\d\d:\d\d[,.]\d+ *--> ")
VTT_CUE = re.compile(r"^([\d:.]+ +--> +[\d:.]+).*((?:\n(?!.*-->).+)*)", re.MULTILINE)
VTT_TIME = re.compile(r"<[\d:.]+>")
VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]+)>")
TAG = re.compile(r"<rt>[^<]*|</?[a-zA-Z][^<>]*>")
SOUND = re.compile(
    r"\[[^\[\]]*\]:?|\([^()a-z]*[A-Z]{2}[^()a-z]*\):?|(?:^|(?<=^-)|(?<=^- ))\([^()]*\)|[♪♫]", re.MULTILINE
)
TURN = re.compile(r"(?:[-–—‐](?!\d)|>>+)\s*")
BREAK = re.compile(r"\n| (?=>>)|(?<=[.!?]) (?=- )")  # a line's end, or a change of speaker within it
LABEL = re.compile(r"([A-Z][A-Z.' ]{1,24}(?:#?\d)?):(?:\s+|\Z)")
PAUSE = 3000  # ms of silence that no sentence runs over


@dataclass(frozen=True)
class Line:
    text: str
    speaker: str | None
    starts_turn: bool
    starts_cue: bool


def read(text: str, name: str, format_: str) -> Document:
    import pysubs2

    text = LINE_END.sub("\n", text)
    if text.lstrip().startswith("WEBVTT") or format_ == "vtt":
        # pysubs2 reads WebVTT as if it were SRT, and would take notes, styles and cues' names for text.
        cues = VTT_CUE.findall(VTT_TIME.sub("", text))
        text, format_ = "".join(f"0\n{timing}{payload}\n\n" for timing, payload in cues), "vtt"
    try:
        events = pysubs2.SSAFile.from_string(text, format_, keep_html_tags=True).get_text_events()
    except (pysubs2.Pysubs2Error, ValueError, IndexError) as error:
        raise CorpusError(f"{name} is damaged, or not what its name says ({error})") from error
    if not events:
        raise NotTextError(f"{name}: no subtitles; if it is plain text, end its name in .txt")
    shown = [[line for line in event.plaintext.split("\n") if line.strip()] for event in events]
    lines: list[Line] = []
    end, was_song = 0, False
    for event, cue in zip(events, _without_repeats(shown), strict=True):
        is_song = "♪" in event.text or "♫" in event.text
        lines += _spoken("\n".join(cue), event.name or None, event.start - end > PAUSE or is_song or was_song)
        end, was_song = event.end, is_song
    return Document.of_messages(name, _joined(lines), "subtitles")


def read_unlabelled(text: str, name: str) -> Document | None:
    return read(text, name, "srt") if SRT_START.match(text) or text.startswith("WEBVTT") else None


def _without_repeats(cues: list[list[str]]) -> Iterator[list[str]]:
    """Rolling captions, such as YouTube's, show each line again above the next."""
    plain = [[TAG.sub("", line).strip() for line in cue] for cue in cues]
    repeats: list[int] = []
    before: list[str] = []
    for cue in plain:
        repeats.append(next((size for size in (3, 2, 1) if cue and before[-size:] == cue[:size]), 0))
        before = cue or before
    is_rolling = 3 * sum(map(bool, repeats)) >= len(cues) and any(
        0 < size < len(cue) for size, cue in zip(repeats, cues, strict=True)
    )
    return (cue[size if is_rolling else 0 :] for size, cue in zip(repeats, cues, strict=True))


def _spoken(cue: str, speaker: str | None, starts_turn: bool) -> Iterator[Line]:
    starts_cue = True
    for index, part in enumerate(VOICE.split(cue)):
        if index % 2:
            speaker = part.strip()
            continue
        for text in BREAK.split(SOUND.sub("", html.unescape(TAG.sub("", part)))):
            text = " ".join(text.split())
            if turn := TURN.match(text):
                text, starts_turn = text[turn.end() :], True
            if label := LABEL.match(text):
                text, speaker, starts_turn = text[label.end() :], label[1].strip().title(), True
            if text:
                yield Line(text, speaker, starts_turn, starts_cue)
                starts_turn = starts_cue = False


def _joined(lines: list[Line]) -> Iterator[Message]:
    """Captions with no punctuation don't show which cues belong together, so there each stands alone."""
    is_punctuated = 10 * sum(any(stop in line.text for stop in STOPS) for line in lines) >= len(lines)
    turns = [[line] for line in lines[:1]]
    for before, line in pairwise(lines):
        is_open = line.text[0].islower() or not (ends_sentence(before.text, ()) or before.text[-1] in "-—")
        runs_on = not line.starts_cue or (is_punctuated and is_open)
        if runs_on and not line.starts_turn and line.speaker in (None, turns[-1][0].speaker):
            is_spaced = not (is_unspaced(before.text[-1]) or is_unspaced(line.text[0]))
            turns[-1].append(replace(line, text=f" {line.text}") if is_spaced else line)
        else:
            turns.append([line])
    for turn in turns:
        # In a talk, cues seldom end where sentences do.
        text = "".join(line.text for line in turn)
        for part in split_sentences(text) if len(text) > USUAL_POST else [text]:
            yield part, turn[0].speaker
