"""E-mail addresses, phone numbers, links and handles."""

from collections import Counter
from pathlib import Path

import pytest
from conftest import run
from hypothesis import given
from hypothesis import strategies as st

from stoicgen import Corpus
from stoicgen.cli.reading import read_text
from stoicgen.text.addresses import remove_addresses
from stoicgen.text.cleaning import normalise


def cleaned(text):
    return remove_addresses(text, Counter())


@pytest.mark.parametrize(
    "address",
    [
        "ida.o'vale+shop@mail.example.co.uk",
        "+44 7700 900123",
        "+1 (555) 123-4567",
        "+49 (0)30 1234567",
        "+33 6 12 34 56 78",
        "+15551234567",
        "0044 20 7946 0958",
        "07700 900123",
        "(020) 7946 0958",
        "030/12345678",
        "06.12.34.56.78",
        "(555) 123-4567",
        "555.123.4567",
        "1-800-555-0199",
        "555-0199",
        "8 (912) 345-67-89",
        "https://example.org/wiki/Tea_(meal)?a=1&b=2#c",
        "HTTP://EXAMPLE.ORG",
        "www.example.org",
        "example.com",
        "ex.am/p1e",
        "@ida_2",
        "@ida@example.social",
        "@ida.example.social",
        "@ида",
    ],
)
def test_an_address_goes_and_its_sentence_stays(address):
    assert cleaned(f"Try {address} today. Or else {address}. Thanks!") == "Try today. Or else. Thanks!"


@pytest.mark.parametrize(
    "text",
    [
        "On 01.02.2020 10 men came; 01/03/21 0800, 2020-01-02 10:00:00 +0000, 05 06 2021 12 30.",
        "In 1914-1918, 476-1453 and 1914 1915 1916; call it 1939-1945.",
        "John 3:16-18, 1 Cor. 13.4-7, pp. 100-1200, (1843) 123-145.",
        "£1,234,567.89, $1 000 000 000, 1.000.000.000, +10 000 000 €, a phone: 1 299 000.",
        "Open 0900-1700, 08:00-09:30; call at 10.30-11.45, or call 12.03.2021.",
        "ISBN 0-306-40615-2, ISBN 0306406152, 978-3-16-148410-0, 3.14159265358, 0.0123456789, 7900000001.",
        "Meet @ 5 or @6pm, 10@2.50, niñ@s, 花香@月明.",
        "He left.It rained, yes.no, a.m./p.m., notes.txt, and/or, km/h, awww.that was kind.",
    ],
)
def test_what_only_looks_like_one_stays(text):
    assert cleaned(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Write to me at ida@example.org or call 555-123-4567.", "Write to me or call."),
        ("ring me on 5551234567 later", "ring me later"),
        ("@ida @tom, come down", "come down"),
        ("Thanks, @ida! I had lunch with @ida and @tom today", "Thanks! I had lunch today"),
        ("the oven is on @tom", "the oven is on"),
        ("Look what I am working on https://example.org/a", "Look what I am working on"),
        ("Done. https://example.org/a. Next", "Done. Next"),
        ("The shed (see example.org/a) fell, says [a friend](https://example.org).", "The shed fell, says a friend."),
        ("@ida :) it is -5 out https://example.org/a😀", ":) it is -5 out 😀"),
        ("联系我ida@example.com谢谢，电话13812345678。", "联系我谢谢，电话。"),
        ("  An indented @ida line,\nand one more", "  An indented line,\nand one more"),
        ("One.\n\nTel: 07700 900123\n\nTwo.\n", "One.\n\nTwo.\n"),
    ],
)
def test_the_gap_is_closed(text, expected):
    assert cleaned(text) == expected


@given(st.lists(st.sampled_from(["kettle", "@ida", "https://example.org/a", "a@example.org", ", ", "\n", "(", ")"])))
def test_no_address_stays_and_no_word_goes(parts):
    text = cleaned(" ".join(parts))
    assert text == normalise(text)
    assert ("@" not in text, "example" not in text, text.count("kettle")) == (True, True, parts.count("kettle"))


def test_they_are_counted_and_can_be_kept():
    text = "Ask @ida or @tom on +44 7700\n900123, or see https://example.org/a today.\n\nhttps://example.org/b\n"
    Path("a.txt").write_text(text)
    result = run("read", "a.txt", "--kind", "prose")
    assert result.stdout == Corpus.from_text(text, "prose").text == "Ask, or see today.\n"
    assert "removed 1 phone number(s), 2 link(s), 2 @handle(s)" in result.stderr
    kept = Corpus.read("a.txt", kind="verse", keep_addresses=True)
    assert kept.text == Corpus.from_text(text, "verse", keep_addresses=True).text == text
    assert read_text(Path("a.txt")) == text.rstrip()
