"""Fetching whole works into a corpus folder."""

import hashlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

import webencodings  # type: ignore[import-untyped]

from stoicgen.atomic import write_atomically
from stoicgen.errors import CorpusError, ScrapeError, UsageError
from stoicgen.scraping.catalogue import DEFAULT, Source, find_sources
from stoicgen.scraping.http import AbandonedError, Fetcher, HttpSettings, Page
from stoicgen.text.decoding import decode
from stoicgen.text.files import File, Finder
from stoicgen.text.provenance import Provenance, read_record, write_record

LEAST_PROSE = 100  # characters; less is an error page or a stub


def scrape(
    sources: Sequence[str] = DEFAULT,
    out: str | PathLike[str] | None = None,
    *,
    mirror: str | None = None,
    overwrite: bool = False,
    refresh: bool = False,
    contact: str | None = None,
    cache: Path | None = None,
    http: HttpSettings | None = None,
    on_page: Callable[[int, int], None] = lambda done, total: None,
) -> list[Path]:
    """Write one text file a work, and return their paths. Nothing is written unless every page arrives.

    With no `out`, works go to ./corpus and sentence pairs to ./pairs. `contact` tells sites how to reach you.
    """
    http = http or HttpSettings()
    names = [sources] if isinstance(sources, str) else sources
    found = [source for name in names for source in find_sources(name)]
    works = {Path(out or source.file.parent, source.file.name): source for source in found}
    records = {path.parent: read_record(path.parent) for path in works}
    with closing(Fetcher(mirror, cache, contact, http, refresh)) as fetcher:
        pages = _fetch_all(list(works.values()), fetcher, http.at_once, on_page)
    texts = {path: "\n".join(pages[page] for page in source.pages).encode() for path, source in works.items()}
    for path, source in works.items():
        if path.exists() and not overwrite:
            scraped = records[path.parent].get(path.name)
            untouched = scraped and scraped.address == source.home and scraped.sha256 == _sha256(path.read_bytes())
            if not untouched and path.read_bytes() != texts[path]:
                raise UsageError(f"{path} was edited, or is another text; move it, or pass --overwrite to replace it")
    for path, source in works.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, texts[path])
        records[path.parent][path.name] = Provenance(
            source.title, source.home, source.translator, source.licence, source.voice, _sha256(texts[path])
        )
        write_record(path.parent, records[path.parent])
    return list(works)


def _fetch_all(
    sources: list[Source], fetcher: Fetcher, at_once: int, on_page: Callable[[int, int], None]
) -> dict[str, str]:
    prose = {}
    with ThreadPoolExecutor(at_once) as pool:
        jobs = {pool.submit(_prose, page, source, fetcher): page for source in sources for page in source.pages}
        try:
            for job in as_completed(jobs):
                with suppress(AbandonedError):
                    prose[jobs[job]] = job.result()
                    on_page(len(prose), len(jobs))
        finally:
            fetcher.stop()
    return prose


def _prose(address: str, source: Source, fetcher: Fetcher) -> str:
    page = fetcher.fetch(address)
    try:
        if source.is_pairs:
            page = replace(page, body=next(Finder().unpack(File(address, page.body, named=True))).data, charset=None)
        prose = source.extract(_text(page, address))
    except CorpusError:
        prose = ""
    if len(prose) < LEAST_PROSE:
        fetcher.forget(page)  # or a passing fault at the site would stay in the cache for good
        raise ScrapeError(f"{address}: found no prose on this page; it may be down, or have changed its layout")
    return prose


def _text(page: Page, address: str) -> str:
    """By its label, as a browser reads that; unless it has none, or its bytes belie it."""
    with suppress(UnicodeDecodeError):
        if page.charset and (encoding := webencodings.lookup(page.charset)):
            return str(webencodings.decode(page.body, encoding, "strict")[0])
    return decode(page.body, address)


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
