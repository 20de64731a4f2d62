import gzip
import io
import json
import re
import unicodedata
import zipfile
from pathlib import Path
from textwrap import fill

import pytest
from conftest import assert_refused, run
from hypothesis import given
from hypothesis import strategies as st

from stoicgen import Corpus, Pairs, bundled, limits
from stoicgen.errors import CorpusError
from stoicgen.text import decoding
from stoicgen.text.cleaning import lay_out, normalise

PARAGRAPHS = [
    "The café by the harbour opened at six, and the fishermen came in with the smell of the night still on them. "
    "“You’re late,” said the owner, who was naïve enough to think that the sea kept hours.",
    "Nobody answered her. They drank their coffee slowly, and one of them drew a map of the shoals on the table "
    "with a wet finger, while the others told him where he was wrong.",
]
PROSE = "\n\n".join(PARAGRAPHS) + "\n"
WRAPPED = "\n\n".join(fill(paragraph, 66) for paragraph in PARAGRAPHS) + "\n"
POEM = (
    "The kettle sings,\n  the window clears,\nAnd morning brings\n  its small arrears.\n\nSo pay them now,\nand go.\n"
)
NAMES = ["Ada", "Björn", "Chloé", "Dmitri", "Esther Mae", "Farid"]


def read(name, content, **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Corpus.read(name, **options)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def epub(*chapters):
    """Its files' names run against the spine's order."""
    numbers = range(len(chapters), 0, -1)
    items = "".join(f'<item id="c{n}" href="part%20{n}.xhtml"/>' for n in numbers)
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    pages = {
        f"book/part {n}.xhtml": f'<html><head><title/></head><body><a id="top"/><p>{text}</p></body></html>'
        for n, text in zip(numbers, chapters, strict=True)
    }
    container = '<container><rootfiles><rootfile full-path="book/book.opf"/></rootfiles></container>'
    package = f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>"
    return zipped({"META-INF/container.xml": container, "book/book.opf": package} | pages)


def docx(*paragraphs):
    body = "".join(
        f"<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>{text[:9]}</w:t></w:r>"
        f"<w:del><w:r><w:delText>gone</w:delText></w:r></w:del><w:r><w:t>{text[9:]}</w:t></w:r></w:p>"
        for text in paragraphs
    )
    return zipped({"word/document.xml": f'<w:document xmlns:w="urn:word"><w:body>{body}</w:body></w:document>'})


SAVED_FORMS = {
    "bom.txt": PROSE.encode("utf-8-sig"),
    "utf16.txt": PROSE.encode("utf-16"),
    "windows.txt": WRAPPED.replace("\n", "\r\n").encode("cp1252"),
    "mac.txt": WRAPPED.replace("\n", "\r"),
    "decomposed.txt": unicodedata.normalize("NFD", PROSE).rstrip(),
    "line-each.txt": "\n".join(PARAGRAPHS),
    "indented.txt": "\n".join(fill(each, 66, initial_indent="    ") for each in PARAGRAPHS * 1),
    "controls.txt": PROSE.replace("café", "\x1b[31mca\xadfé\x1b[0m\x07"),
    "old.txt": f"Title\n*END*THE SMALL PRINT! FOR ETEXTS*END*\n\n{WRAPPED}\nEnd of Project Gutenberg's Etext\nLegal",
    "older.txt": "Title\n*END THE SMALL PRINT! FOR ETEXTS*END*\n\nA note\n\nMore is in other\nProject Gutenberg files."
    f"\n\n{WRAPPED}\n\n*Project Gutenberg Etext of Title*\n",
    "new.txt": f"Title\n*** START OF THE PROJECT GUTENBERG EBOOK A\nB ***\n\nProduced by X\nand Y.\n\n{WRAPPED}\n"
    "*** END OF THE PROJECT GUTENBERG EBOOK A ***\nLegal",
    "post.md": "---\ntitle: A post\n---\n" + WRAPPED.replace("café", "**café**").replace("map", "[map](map.png)"),
    "page.html": f"<title>T</title><nav>Home</nav><!-- c --><p>{WRAPPED.replace(chr(10) * 2, '<p>')}<script>x</script>",
    "book.epub": epub(*PARAGRAPHS),
    "letter.docx": docx(*PARAGRAPHS),
    "text.txt.gz": gzip.compress(PROSE.encode()),
    "parts.zip": zipped({"10.txt": PARAGRAPHS[1], "9.txt": PARAGRAPHS[0], "__MACOSX/._9.txt": "junk"}),
    "posts.csv": "id,date,body\n" + "".join(f'{n},2020-01-0{n},"{each}"\n' for n, each in enumerate(PARAGRAPHS, 1)),
    "posts.jsonl": "".join(json.dumps({"id": 1, "post": {"text": each}}) + "\n\n" for each in PARAGRAPHS),
}


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_the_same_text_gives_the_same_corpus(name):
    corpus = read(name, SAVED_FORMS[name])
    assert (corpus.kind, corpus.text) == ("prose", PROSE)


@pytest.mark.parametrize(
    "table",
    [
        "{rows}",
        "name\n{rows}",
        "My favourite names\n\nName\n{rows}",
        "id,name,count\n{numbered}",
        "{numbered}",
        "Register of 1999,,\n,,\nid,who,count\n{numbered}\n,,\n",
        "Register of 1999\nid;who;count\n{semicolons}",
        "About,,Totals\nid,who,count\n{numbered}",
        "```csv\nname\n{rows}\n```\n",
        "sep=;\nid;name;count\n{semicolons}",
    ],
)
def test_tables_as_people_save_them(table):
    numbered = "\n".join(f"{number},{name},{number * 7}" for number, name in enumerate(NAMES))
    text = table.format(rows="\n\n".join(NAMES), numbered=numbered, semicolons=numbered.replace(",", ";"))
    corpus = read("names.csv", text)
    assert (corpus.kind, corpus.text.splitlines()) == ("items", NAMES)


def test_several_plausible_columns_are_listed():
    table = "first name\tfamily\tage\nAda\tQuill\t3\nBjörn\tStone\t4\n"
    with pytest.raises(CorpusError, match=r'"first name", "family".*--column'):
        read("people.tsv", table)
    assert read("people.tsv", table, column="Family").text == "Quill\nStone\n"
    assert read("people.tsv", table, column="1").text == "Ada\nBjörn\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", 'id,text\n1,"never closed\n2,more\n', "quotation mark"),
        ("a.csv", "id,text\n1,one\n2,two\n3,three, and more\n4,four\n", "more than 2 cells"),
        ("a.jsonl", '{"text": "one"}\n{"text": oops}\n', "line 2"),
        ("a.zip", b"not a zip", "damaged"),
        ("a.txt.gz", gzip.compress(PROSE.encode())[:-20], "damaged"),
        ("a.epub", zipped({"mimetype": "x"}), "damaged"),
        ("a.docx", zipped({"word/document.xml": "not XML"}), "damaged"),
        ("a.tar.gz", gzip.compress(PROSE.encode()), "damaged"),
        ("a.srt", "No cues here.", "no subtitles"),
        ("a.csv", "author,text\nAda,\nBjörn,\n", "no column of text"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        ("a.pdf", "%PDF-1.4", "plain text"),
        ("a.txt", "\n \n", "no text"),
    ],
)
def test_bad_files_are_named_with_the_cause(name, content, cause):
    with pytest.raises(CorpusError, match=cause) as error:
        read(name, content)
    assert name in str(error.value)


def test_an_ending_decides_the_delimiter():
    lines = "Well, it rained; we stayed.\nStill, it cleared; we left.\n"
    assert read("a.tsv", lines).text == lines
    assert read("a.tsv", f"{lines}Later,on\n").text == f"{lines}Later,on\n"
    numbered = "".join(f"{n},It rained; we stayed {n} days.\n" for n in range(30))
    assert read("a.csv", numbered).text == re.sub(r"(?m)^\d+,", "", numbered)
    with pytest.raises(CorpusError, match="no pairs"):
        Pairs.read("a.tsv")


@pytest.mark.parametrize("header", ["", "Frage,Antwort\n", "en,fr\n", "Phrases\n\nsource_text,target_text\n"])
def test_tables_and_pairs_agree_on_the_header(header):
    rows = [("Go.", "Va !"), ("Oil it.", "Huile-la."), ("Is it dry?", "Est-ce sec ?"), ("It is.", "Oui.")]
    corpus = read("a.csv", header + "".join(f"{a},{b}\n" for a, b in rows), column=2)
    assert corpus.text.splitlines() == [target for _, target in rows]
    assert Pairs.read("a.csv").rows == tuple(rows)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_two_entries_of_one_name_are_both_read():
    with zipfile.ZipFile("a.zip", "w") as archive:
        for paragraph in PARAGRAPHS:
            archive.writestr("a.txt", paragraph)
    assert Corpus.read("a.zip").text == PROSE


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ('<entry id="4"><body>It rained on the shed.</body></entry>\n', "markup"),
        ("def area(side):\n    size = side * side\n    return size\n\n", "code"),
        ('{"level": 3, "text": "It rained."}\n', "code"),
        ("[2024-05-01 09:00:00] INFO: the server started\n", "a log"),
        ("body {\n  color: red;\n  margin: 0 auto;\n}\n", "code"),
        ("09:00 <ida> it rained on the shed\n", "a log"),
        ("it rained on the shed and we stayed in ", "no sentence ends"),
        (WRAPPED, None),
        (POEM, None),
        ("1:1 In the morning it rained;\n1:2 and we stayed in.\n", None),
    ],
)
def test_what_is_not_writing_gets_a_warning_first(text, warning):
    first = read("a.txt", text * 40).notes[0]
    assert warning in first if warning else "warning" not in first


def test_the_library_takes_what_people_pass():
    Path("a.csv").write_text("id,name\n1,Ada\n2,\n3,Björn\n")
    assert Corpus.read(["a.csv", Path("a.csv")], column=2).text == "Ada\nBjörn\n" * 2
    assert Corpus.read(Path().glob("*.csv")).text == "Ada\nBjörn\n"
    assert Corpus.from_text(["Ada", None, "", float("nan"), "Björn"]).text == "Ada\nBjörn\n"
    for call, cause in [
        (lambda: Corpus.read(), "no path"),
        (lambda: Corpus.read(None), "NoneType"),
        (lambda: Corpus.read(PROSE), "from_text"),
        (lambda: Corpus.read("a.csv", column=3), 'no column "3"'),
        (lambda: Corpus.read("a.csv", encoding=8), "unknown encoding"),
        (lambda: Corpus.from_text(Path("a.csv")), "Corpus.read"),
        (lambda: Corpus.from_text([("a", "b")]), "list of strings"),
    ]:
        with pytest.raises(CorpusError, match=cause):
            call()


def test_a_folder_names_what_it_skips():
    Path("texts/inner").mkdir(parents=True)
    Path("texts/inner/a.txt").write_text(PROSE)
    Path("texts/.secret").write_text("hidden words")
    Path("texts/photo.jpg").write_bytes(b"\xff\xd8\xff\xe0" + bytes(500))
    Path("texts/program").write_bytes(b"\x7fELF" + bytes(500))
    Path("texts/inner/loop").symlink_to("..")
    corpus = Corpus.read("texts")
    assert corpus.text == PROSE
    assert all(name in "".join(corpus.notes) for name in (".secret", "photo.jpg", "program", "loop"))


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", b"a" * 9000), ("a.gz", gzip.compress(b"a" * 9000)), ("a.zip", zipped({"a.txt": "a" * 9000}))],
)
def test_too_much_text_is_refused(name, content, monkeypatch):
    monkeypatch.setattr(limits, "CORPUS_BYTES", 5000)
    with pytest.raises(CorpusError, match="limit"):
        read(name, content)


def test_a_stream_that_starts_as_ascii_goes_on_as_utf_8(monkeypatch):
    monkeypatch.setattr(decoding, "FIRST_BYTES", 6)
    assert list(decoding.stream_lines(io.BytesIO("hello\ncafé\n".encode()), "a")) == ["hello\n", "café\n"]


def test_a_named_encoding_wins():
    assert read("a.txt", "Привет".encode("koi8-r"), encoding="koi8-r").text == "Привет\n"
    with pytest.raises(CorpusError, match="--encoding"):
        read("a.txt", "café".encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "content"), [("a.txt", POEM), ("a.html", f"<pre>{POEM}</pre>"), ("a.docx", docx(*POEM.split("\n")))]
)
def test_verse_is_kept_exactly(name, content):
    corpus = read(name, content)
    assert (corpus.kind, corpus.text) == ("verse", POEM)


@pytest.mark.parametrize("first", ["Poems", "Poems, collected", "My name,", "\tContents"])
def test_a_poem_is_not_taken_for_a_table(first):
    text = f"{first}\n" + "\tThe kettle sings its morning song,\n" * 6
    assert read("a.txt", text).text == text


def test_unspaced_scripts_are_unwrapped_without_spaces():
    assert (
        lay_out("山上有一座小屋，屋里住着\n一位老人。\n\n他每天看云。\n", "prose")
        == "山上有一座小屋，屋里住着一位老人。\n\n他每天看云。\n"
    )


AWKWARD = st.text(st.sampled_from("ab É.\n\r\t_“山\x1b\xad\u0301\u2028\xa0") | st.characters(), max_size=60)


@given(AWKWARD, st.sampled_from(["prose", "verse", "items"]))
def test_cleaning_is_idempotent(text, kind):
    once = lay_out(normalise(text), kind)
    assert lay_out(normalise(once), kind) == once


@given(AWKWARD, st.sampled_from(["prose", "verse", "items"]))
def test_cleaning_loses_no_letters(text, kind):
    text = normalise(text)
    assert list(filter(str.isalnum, lay_out(text, kind))) == list(filter(str.isalnum, text))


def test_read_takes_standard_input_and_announces_the_kind():
    result = run("read", "-", stdin=WRAPPED)
    assert (result.stdout, "prose" in result.stderr) == (PROSE, True)
    assert_refused(run("read", "absent.txt"), "absent.txt")


def test_the_example_is_already_clean():
    assert Corpus.read(bundled.EXAMPLE).text == bundled.EXAMPLE.read_text()


@pytest.mark.parametrize(
    ("name", "kind", "phrase"),
    [
        ("tinyshakespeare", "verse", "First Citizen:\nBefore"),
        ("names", "items", "emma\nolivia"),
        ("pride-and-prejudice", "prose", "a single man in possession of a good"),
        ("die-verwandlung", "prose", "Träumen erwachte, fand er sich"),
        ("hong-lou-meng", "prose", "故將真事隱去，而借"),
    ],
)
def test_real_texts(data, name, kind, phrase):
    corpus = Corpus.read(data / "text" / f"{name}.txt")
    assert corpus.kind == kind
    assert phrase in corpus.text
    assert "Gutenberg" not in corpus.text
