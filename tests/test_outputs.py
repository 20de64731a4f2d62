import os
from pathlib import Path

import pytest

from stoicgen.errors import UsageError
from stoicgen.outputs import write_output

PAGE = "<!doctype html><p>new"


@pytest.fixture
def files():
    contents = {
        "run/manifest.json": "{}",
        "run/0a1b2c-lexicon.json": "{}",
        "corpus/story.html": "<html>a story",
        "novel.txt": "It was a dark night.",
        "data.json": '{"a": 1}',
    }
    for name, text in contents.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    Path("link.html").symlink_to("run/manifest.json")
    yield
    assert {name: Path(name).read_text() for name in contents} == contents


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("run/manifest.json", "{}", "models folder"),
        ("run/manifest.next.json", "{}", "models folder"),
        ("run/0a1b2c-lexicon.json", "{}", "models folder"),
        ("link.html", PAGE, "models folder"),
        ("corpus/story.html", PAGE, "an input"),
        ("corpus/../data.json", "{}", "an input"),
        ("novel.txt", PAGE, "not a web page"),
        ("novel.txt", b"\x08\x09", "not binary"),
        ("run", PAGE, "a folder"),
        ("missing/page.html", PAGE, "can't write"),
    ],
)
def test_nothing_of_value_is_written_over(files, name, data, message):
    with pytest.raises(UsageError, match=message):
        write_output(name, data, inputs=["run", "corpus", Path("data.json"), "bundled"])


@pytest.mark.parametrize("name", ["page.html", "page", "run/report.html"])
def test_an_earlier_output_is_replaced(files, name):
    write_output(name, "<!DOCTYPE html><p>old", inputs=["run"])
    write_output(name, PAGE, inputs=["run"])
    assert Path(name).read_text() == PAGE


def test_a_pipe_is_written_to_and_stays_a_pipe():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_output("pipe", PAGE)
    assert os.read(reader, 100).decode() == PAGE
    os.close(reader)
    assert Path("pipe").is_fifo()
