"""Cutting a line into sentences, and finding what must be copied."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stoicgen.store.specs import Tokens
from stoicgen.translation.lines import tidy
from stoicgen.translation.literals import find_literals
from stoicgen.translation.parts import parts_of
from stoicgen.translation.tokenisers import learn_tokeniser
from stoicgen.translation.wrapping import unwrapped

ALPHABET = "abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ"
TEXTS = {
    "de": "Ein Hund rennt nicht, eine Frau liest ein Buch mit der Katze. Die große Katze sieht eine Frau. Er ist da.",
    "en": "Tom said no, and Mary said yes. Is he with you? She is with the dog. The dog is here, and she left.",
    "da": "Hun kommer hjem i dag, og han bliver her.",
}
SOURCES = {
    language: learn_tokeniser([text] * 9 + list(ALPHABET), Tokens(vocabulary=400), "source")
    for language, text in TEXTS.items()
}


def parts(line, language="en", longest=200):
    manifest = SimpleNamespace(abbreviations=("approx",), longest_source=longest)
    return list(parts_of(line, SOURCES[language], manifest))


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("de", "Ein Hund wartet auf Gleis 3.| Eine Frau liest."),
        ("de", "Er kommt am 3. Mai zu ihrem 30. Geburtstag.| ein Hund rennt."),
        ("de", "Er mag z. B. Obst bzw. frisches Brot.| Sie nicht."),
        ("de", "Ein Hund rennt.|Eine Frau liest."),
        ("de", "Er lacht 😀| Eine Frau liest."),
        ("de", "Er sagt:| „Ein Hund rennt.| Eine Frau liest.“| Er geht."),
        ("en", 'He was 6" tall.| She left.| They wept.'),
        ("en", "We chose plan B.| It failed."),
        ("en", "I see Dr. Hugo, e.g. on approx. Monday.| he is well!| ok?"),
        ("en", "Tom said no.| Mary said yes."),
        ("en", "I am 30.| he is 20."),
        ("en", '"Is it dry?" he said... and left.'),
        ("en", "Read example.org/a.B?c=D now.| Good."),
        ("en", "« Il pleut.| Je pars. »| (It rains.| I go.)"),
        ("en", "他来了。|她走了！"),
        ("da", "Hun kommer den 3. juni.| Han bliver."),
    ],
)
def test_where_sentences_end(language, marked):
    found = parts(marked.replace("|", ""), language)
    assert [each.before + each.text + each.after for each in found] == [each.strip() for each in marked.split("|")]


def test_the_models_see_neither_open_quotations_nor_emoji():
    found = parts("@ann 😀 „Ein Hund ❤️ rennt. Er ist da.“ www.example.org", "de")
    assert [each.text for each in found if each.text] == ["Ein Hund rennt.", "Er ist da."]
    assert (
        " ".join(each.before + each.text + each.after for each in found)
        == "@ann 😀 „Ein Hund rennt. ❤️ Er ist da.“ www.example.org"
    )


@given(
    st.lists(st.sampled_from([*"ab É.!?„“\"'()«»,:3山。😀", "Dr.", " http://a.org/b ", "ß"]), max_size=40).map("".join)
)
def test_no_character_is_lost_or_doubled(line):
    for longest in (4, 200):
        whole = "".join(each.before + each.text + each.after for each in parts(line, longest=longest))
        assert sorted(whole.replace(" ", "")) == sorted(tidy(line).replace(" ", ""))


def test_a_long_sentence_is_never_cut_inside_a_link_or_a_name():
    whole = ["https://example.org/a/long/way/down/the/page", "Przybyszewski", "1,000,000.25"]
    found = parts(" and the dog is here ".join(whole * 2), longest=6)
    assert len(found) > 4
    for each in whole:
        assert sum(each in part.before + part.text + part.after for part in found) == 2


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "The dog is -3.5°C, $1,200 and 10 000 on the 5th.", ["-3.5°C", "$1,200", "10 000", "5th"]),
        ("en", "Zofia is with O'Brien and Jean-Luc's dog.", ["Zofia", "O'Brien", "Jean-Luc"]),
        ("en", "She left. Isn't Mary here?", []),
        ("de", "Die Frau sieht Zofia mit der Katze.", ["Zofia"]),
        ("de", "Eine Frau sieht die große Buchkatze.", []),
    ],
)
def test_what_may_have_to_be_copied(language, text, expected):
    spans = [span for span in find_literals(text, SOURCES[language]) if span.kind != "rare"]
    assert [text[span.start : span.end] for span in spans] == expected


def test_hard_wrapped_paragraphs_are_joined():
    first = ["The kettle was cold when we came in, and", "nobody had thought to light the old stove.", "So we did."]
    second = ["It took an hour to boil, by which time", "Tom had left."]
    assert list(unwrapped([*first, "", *second])) == [" ".join(first), "", " ".join(second)]


@pytest.mark.parametrize(
    "lines",
    [
        ["Good morning", "thank you", "See you soon."],
        ["The kettle was cold when we came in.", "Nobody had thought to light the stove.", "so we did."],
        ["- a kettle that is not too large for it", "- a stove that will burn wood or coal."],
    ],
)
def test_other_lines_stay_apart(lines):
    assert list(unwrapped(lines)) == lines
