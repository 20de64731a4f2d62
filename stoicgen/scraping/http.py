"""Polite fetching: a named agent, robots.txt, time-outs, retries and a cache."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from platformdirs import user_cache_path
from protego import Protego
from requests.adapters import HTTPAdapter
from requests_cache import CachedSession
from urllib3 import Retry
from urllib3.exceptions import ConnectTimeoutError, HTTPError, ProxyError

from stoicgen import limits
from stoicgen.errors import ScrapeError, UsageError

CLIENT = "stoicgen"
RETRIED = (429, 500, 502, 503, 504)
LONGEST_WAIT = 120
MOST_REDIRECTS = 10


@dataclass(frozen=True)
class Manners:
    contact: str | None = None  # an address at which a site's owner can reach you
    at_once: int = 4
    timeout: float = 20
    tries: int = 4
    backoff: float = 1  # seconds before the second try, then doubling
    busy_wait: float = 5  # after a 429 or 503 with no Retry-After, as Wikimedia asks


class _SizeLimit(HTTPAdapter):
    """Reads each body here, within the limit, before the cache would read all of it."""

    def send(self, request: requests.PreparedRequest, *args: Any, **kwargs: Any) -> requests.Response:
        response = super().send(request, *args, **kwargs)
        body = bytearray()
        for chunk in response.iter_content(1 << 16):
            body += chunk
            if len(body) > limits.PAGE_BYTES:
                response.close()
                raise ScrapeError(f"{request.url} is over the limit of {limits.PAGE_BYTES // limits.MEGABYTE} MB")
        response._content = bytes(body)
        return response


class Fetcher:
    def __init__(self, mirror: str | None, cache: Path | None, manners: Manners, refresh: bool) -> None:
        if mirror and urlsplit(mirror).scheme not in ("http", "https"):
            raise UsageError(f'the mirror is "{mirror}"; expected an address such as http://127.0.0.1:8000')
        self._mirror = mirror.rstrip("/") if mirror else None
        self._manners = manners
        self._refresh = refresh
        self._session = CachedSession(
            str((cache or user_cache_path(CLIENT)) / "pages.sqlite"),
            serializer="json",
            urls_expire_after={"*/robots.txt": timedelta(days=1)},
            allowable_codes=(200, 404),
            filter_fn=lambda response: response.status_code == 200 or response.url.endswith("/robots.txt"),
            stale_if_error=not refresh,
        )
        contact = f"; {manners.contact}" if manners.contact else ""
        self._session.headers["User-Agent"] = f"{CLIENT}/{version(CLIENT)} (text corpus builder{contact})"
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, _SizeLimit())
        self._robots: dict[str, Protego] = {}
        self._robots_lock = threading.Lock()
        self._stopped = threading.Event()
        self._quiet_until = 0.0  # shared, so that one Retry-After holds back every thread

    def fetch(self, address: str) -> bytes:
        response = self._follow(address, obey_robots=True)
        if response.status_code != 200:
            raise ScrapeError(f"{address}: the site answered {response.status_code} {response.reason}")
        return response.content

    def forget(self, address: str) -> None:
        self._session.cache.delete(urls=[self._routed(address)])

    def stop(self) -> None:
        """End the waits and retries of every thread."""
        self._stopped.set()

    def close(self) -> None:
        self._session.close()  # type: ignore[no-untyped-call]

    def _routed(self, address: str) -> str:
        if self._mirror is None or address.startswith(f"{self._mirror}/"):
            return address
        return f"{self._mirror}/{address.partition('://')[2]}"

    def _follow(self, address: str, obey_robots: bool) -> requests.Response:
        # Redirects are followed here, so that each hop keeps to the mirror and to its own site's robots.txt.
        for _ in range(MOST_REDIRECTS):
            if obey_robots and not self._rules(address).can_fetch(address, CLIENT):
                raise ScrapeError(f"{address}: the site's robots.txt forbids fetching this page")
            response = self._get(address)
            if not response.is_redirect:
                return response
            location = response.headers["Location"]
            on_mirror = urljoin(self._routed(address), location)
            site = f"{self._mirror}/{urlsplit(address).netloc}/"
            address = urljoin(address, f"/{on_mirror[len(site) :]}" if on_mirror.startswith(site) else location)
        raise ScrapeError(f"{address}: too many redirects")

    def _rules(self, address: str) -> Protego:
        robots = urljoin(address, "/robots.txt")
        with self._robots_lock:
            if robots not in self._robots:
                response = self._follow(robots, obey_robots=False)
                self._robots[robots] = Protego.parse(response.text if response.ok else "")
            return self._robots[robots]

    def _get(self, address: str) -> requests.Response:
        problem = "stopped"
        for wait in self._tries():
            try:
                timeout = (min(4, self._manners.timeout), self._manners.timeout)
                response = self._session.get(
                    self._routed(address), timeout=timeout, allow_redirects=False, force_refresh=self._refresh
                )
            except requests.RequestException as error:
                reason = getattr(error.args[0], "reason", None) if error.args else None
                if isinstance(reason, ConnectTimeoutError | ProxyError):  # also refusals and unknown names
                    self.stop()
                    raise ScrapeError(
                        f"can't reach {urlsplit(self._routed(address)).netloc}; check the network. Offline, "
                        "`stoicgen generate` and `stoicgen train --corpus FILE` still work"
                    ) from error
                problem = _explain(error)
            else:
                if response.status_code not in RETRIED:
                    return response
                problem = f"the site answered {response.status_code} {response.reason}"
                wait = self._asked_wait(response) if response.status_code in (429, 503) else wait
                if wait > LONGEST_WAIT:
                    raise ScrapeError(f"{address}: {problem}, and asks for a pause of {wait:.0f} s; try again then")
            self._quiet_until = max(self._quiet_until, time.monotonic() + wait)
        raise AbandonedError if self._stopped.is_set() else ScrapeError(f"{address}: {problem}; try again later")

    def _tries(self) -> Iterator[float]:
        for attempt in range(self._manners.tries):
            if self._stopped.wait(max(0, self._quiet_until - time.monotonic())):
                return
            yield self._manners.backoff * 2**attempt

    def _asked_wait(self, response: requests.Response) -> float:
        try:
            return Retry().parse_retry_after(response.headers.get("Retry-After", ""))
        except HTTPError:
            return self._manners.busy_wait


class AbandonedError(Exception):
    """Another page has failed, and its error is the one to report."""


def _explain(error: requests.RequestException) -> str:
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the page was cut off"
    return "the site stalled" if "timed out" in str(error) else str(error)
