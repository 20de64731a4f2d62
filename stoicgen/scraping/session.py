"""The HTTP session: it names its client, limits each page's size, and keeps pages in a cache."""

import string
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

import requests
from platformdirs import user_cache_path
from requests.adapters import HTTPAdapter
from requests_cache import CachedSession

from stoicgen import limits
from stoicgen.errors import ScrapeError

CLIENT = "stoicgen"


def open_session(cache: Path | None, contact: str | None, refresh: bool) -> CachedSession:
    session = CachedSession(
        str((cache or user_cache_path(CLIENT)) / "responses.sqlite"),
        serializer="json",
        urls_expire_after={"*/robots.txt": timedelta(days=1)},
        allowable_codes=(200, 404),
        filter_fn=lambda response: response.status_code == 200 or response.url.endswith("/robots.txt"),
        stale_if_error=not refresh,
    )
    owner = f"; {quote(contact, safe=string.punctuation + ' ')}" if contact else ""
    session.headers["User-Agent"] = f"{CLIENT}/{version(CLIENT)} (text corpus builder{owner})"
    for scheme in ("http://", "https://"):
        session.mount(scheme, _BeforeCache())
    return session


class _BeforeCache(HTTPAdapter):
    def send(self, request: requests.PreparedRequest, *args: Any, **kwargs: Any) -> requests.Response:
        response = super().send(request, *args, **kwargs)
        # Any copy of a page will do. Wikimedia's vary on the agent, and on a cookie that is new each time.
        response.headers.pop("Vary", None)
        # The body is read here, within the limit, before the cache would read all of it.
        body = bytearray()
        for chunk in response.iter_content(1 << 16):
            body += chunk
            if len(body) > limits.PAGE_BYTES:
                response.close()
                raise ScrapeError(f"{request.url} is over the limit of {limits.PAGE_BYTES // limits.MEGABYTE} MB")
        response._content = bytes(body)
        return response
