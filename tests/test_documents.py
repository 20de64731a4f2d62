"""HTML, EPUB and Word give the author's text, and poems keep their shape."""

import pytest
from test_reading import read, zipped

from stoicgen import limits
from stoicgen.errors import CorpusError

STANZAS = [["The tide goes out.", "The gulls come in."], ["The nets are dry.", "The day wears thin."]]
POEM = "\n\n".join("\n".join(lines) for lines in STANZAS) + "\n"
STORY = "The tide went out. Nobody saw it go.\n"


@pytest.mark.parametrize(
    ("whole", "stanza", "line", "between"),
    [
        ("{}", '<div class="stanza">{}</div>', '<div>{}<span class="linenum">5</span></div>', "\n"),
        ("{}", '<div class="lg">{}</div>', '\n<p class="l">{}</p>', ""),
        ('<div class="poem">{}</div>', "<p>{}</p>", "{}<br>\n", ""),
        ('<div class="poem">{}</div>', '<div class="stanza">{}</div>', '<span class="i0">{}<br></span>\n', ""),
        ('<div class="poem">{}</div>', "<p>{}</p>", '<span class="line">{}</span>\n', ""),
        ('<div class="poetry">{}</div>', "{}", "<p>{}</p>", "<p>&nbsp;</p>"),
        ('<section epub:type="z3998:poem">{}</section>', "<p>{}</p>", "<span>{}</span>\n<br/>\n", ""),
    ],
)
def test_a_poem_keeps_its_lines_and_stanzas(whole, stanza, line, between):
    stanzas = (stanza.format("".join(map(line.format, lines))) for lines in STANZAS)
    corpus = read("a.html", whole.format(between.join(stanzas)))
    assert (corpus.kind, corpus.text) == ("verse", POEM)


@pytest.mark.parametrize(
    "extra",
    [
        '<span role="doc-pagebreak">17</span>',
        '<span class="pagenum"><a id="p17">[Pg 17]</a></span>',
        '<sup><a href="#n1">1</a></sup>',
        '<a href="notes.html#n1"><sup>2</sup></a>',
        '<a href="#n1">[3]</a>',
        '<span style="display: none">a draft</span><span hidden>too</span><del>gone</del>',
    ],
)
def test_a_page_gives_only_its_text(extra):
    page = (
        f"<header>My site</header><main><p>The tide went out.{extra} Nobody saw it go.</p>"
        '<div class="footnotes"><p>A note.</p></div></main><aside>Links</aside><footer>© Me</footer>'
    )
    assert read("a.html", page).text == STORY


def test_a_line_is_not_glued_to_the_text_before_it():
    assert (
        read("a.html", "<div>Tides<div>The tide goes out,</div></div>", kind="verse").text
        == "Tides\nThe tide goes out,\n"
    )


def test_a_raised_number_that_is_no_link_stays():
    assert read("a.html", '<p>4 m<sup>2</sup>, see part <a href="#b">2</a>.</p>').text == "4 m2, see part 2.\n"


@pytest.mark.parametrize("encoding", [None, "latin-1"])
def test_latin_1_means_windows_1252(encoding):
    text = "“It’s shut,” she said—the café…"
    page = f'<meta charset="iso-8859-1"><p>{text}</p>'.encode("cp1252")
    assert read("a.html", page, encoding=encoding).text == f"{text}\n"


def epub(pages, spine, guide=""):
    items = "".join(f'<item id="{name}" href="{name}"/>' for name in pages)
    contents = f"<package><manifest>{items}</manifest><spine>{spine}</spine><guide>{guide}</guide></package>"
    container = '<container><rootfile full-path="a.opf"/></container>'
    return zipped({"META-INF/container.xml": container, "a.opf": contents} | pages)


def test_a_book_is_its_story():
    pages = {
        "front.jpg": b"\xff\xd8\xff\xe0" + bytes(50),
        "a.xhtml": "<p>Printed by a friend.</p>",
        "b.xhtml": f'<p>{STORY}</p><aside epub:type="footnote">A note.</aside>',
        "c.xhtml": '<body epub:type="backmatter"><section epub:type="colophon"><p>Set in lead.</p></section></body>',
        "copyright.xhtml": "<p>All rights kept.</p>",
        "d.xhtml": "<p>The answers.</p>",
    }
    spine = "".join(f'<itemref idref="{name}" linear="{"no" if name == "d.xhtml" else "yes"}"/>' for name in pages)
    assert read("a.epub", epub(pages, spine, '<reference type="title-page" href="a.xhtml"/>')).text == STORY


def test_a_repeated_chapter_is_read_once_or_refused(monkeypatch):
    monkeypatch.setattr(limits, "CORPUS_BYTES", 50_000)
    pages = {"a.xhtml": f"<p>{STORY}</p>" + " " * 1000}
    assert read("a.epub", epub(pages, '<itemref idref="a.xhtml"/>' * 2)).text == STORY
    with pytest.raises(CorpusError, match="limit"):
        read("a.epub", epub(pages, '<itemref idref="a.xhtml"/>' * 60))


def test_a_page_too_large_to_parse_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MARKUP_BYTES", 20)
    with pytest.raises(CorpusError, match="limit"):
        read("a.html", f"<p>{STORY}</p>")


def docx(body):
    relation = '<Relationship Type="http://example.org/relationships/officeDocument" Target="/word/main2.xml"/>'
    style = '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
    return zipped(
        {
            "_rels/.rels": f'<Relationships xmlns="urn:r">{relation}</Relationships>',
            "word/styles.xml": f'<w:styles xmlns:w="urn:w">{style}</w:styles>',
            "word/main2.xml": f'<w:document xmlns:w="urn:w"><w:body>{body}</w:body></w:document>',
        }
    )


def run_of(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>".replace("\n", "</w:t><w:br/><w:t>")


def test_word_gives_what_would_be_printed():
    runs = [
        f"<w:r><w:ruby><w:rt>{run_of('thee')}</w:rt><w:rubyBase>{run_of('The')}</w:rubyBase></w:ruby></w:r>",
        run_of(" A hidden note.", "<w:vanish/>"),
        run_of(" Another.", '<w:rStyle w:val="Secret"/>'),
        "<w:del><w:r><w:br/><w:delText>Gone.</w:delText></w:r></w:del>",
        f"<w:ins>{run_of(STORY[3:-1], '<w:vanish w:val=@0@/>')}</w:ins>".replace("@", '"'),
    ]
    contents = f'<w:p><w:pPr><w:pStyle w:val="TOC1"/></w:pPr>{run_of("Chapter 1")}</w:p>'
    assert read("a.docx", docx(f"{contents}<w:p>{''.join(runs)}</w:p>")).text == STORY


def test_a_paragraph_of_word_with_line_breaks_is_a_stanza():
    poem = POEM.replace(".\nT", ",\nT")
    corpus = read("a.docx", docx("".join(f"<w:p>{run_of(stanza)}</w:p>" for stanza in poem.split("\n\n"))))
    assert (corpus.kind, corpus.text) == ("verse", poem)
