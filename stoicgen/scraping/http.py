"""Polite fetching: robots.txt, time-outs, pauses and retries."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from email.message import Message
from functools import partial
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import requests
from protego import Protego
from requests_cache import AnyResponse
from urllib3 import Retry
from urllib3.exceptions import ConnectTimeoutError, HTTPError, ProxyError

from stoicgen.errors import ScrapeError, UsageError
from stoicgen.loopback import proxies_for
from stoicgen.scraping.session import CLIENT, open_session

RETRIED = (429, 500, 502, 503, 504)
LONGEST_WAIT = 120
MOST_REDIRECTS = 10


@dataclass(frozen=True)
class HttpSettings:
    at_once: int = 4
    timeout: float = 20
    tries: int = 4
    backoff: float = 1  # seconds before the second try, then doubling
    busy_wait: float = 5  # after a 429 or 503 with no Retry-After, as Wikimedia asks


@dataclass(frozen=True)
class Page:
    body: bytes
    charset: str | None  # as its Content-Type labels it
    cache_key: str


class Fetcher:
    def __init__(
        self, mirror: str | None, cache: Path | None, contact: str | None, settings: HttpSettings, refresh: bool
    ) -> None:
        if mirror and urlsplit(mirror).scheme not in ("http", "https"):
            raise UsageError(f'the mirror is "{mirror}"; expected an address such as http://127.0.0.1:8000')
        self._mirror = mirror.rstrip("/") if mirror else None
        self._settings = settings
        self._refresh = refresh
        self._contact = contact
        self._session = open_session(cache, contact, refresh)
        self._robots: dict[str, Protego] = {}
        self._robots_lock = threading.Lock()
        self._stopped = threading.Event()
        self._quiet_until = 0.0  # shared, so that one Retry-After holds back every thread
        self._last_request: dict[str, float] = {}  # to each site that has a Crawl-delay
        self._delay_lock = threading.Lock()

    def fetch(self, address: str) -> Page:
        response = self._follow(address, obey_robots=True)
        if response.status_code != 200:
            raise ScrapeError(f"{address}: {self._refusal(response)}")
        header = Message()
        header["Content-Type"] = response.headers.get("Content-Type", "")
        return Page(response.content, header.get_content_charset(), response.cache_key or "")

    def forget(self, page: Page) -> None:
        self._session.cache.delete(page.cache_key)

    def stop(self) -> None:
        """End the waits and retries of every thread."""
        self._stopped.set()

    def close(self) -> None:
        self._session.close()  # type: ignore[no-untyped-call]

    def _routed(self, address: str) -> str:
        if self._mirror is None or address.startswith(f"{self._mirror}/"):
            return address
        return f"{self._mirror}/{address.partition('://')[2]}"

    def _follow(self, address: str, obey_robots: bool) -> AnyResponse:
        # Redirects are followed here, so that each hop keeps to the mirror and to its own site's robots.txt.
        for _ in range(MOST_REDIRECTS):
            rules = self._rules(address) if obey_robots else Protego.parse("")
            if not rules.can_fetch(address, CLIENT):
                raise ScrapeError(f"{address}: the site's robots.txt forbids fetching this page")
            response = self._get(address, rules.crawl_delay(CLIENT) or 0)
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
                text = response.content.decode("utf-8-sig", "replace")  # it is UTF-8, whatever its header says
                self._robots[robots] = Protego.parse(text if response.ok else "")
            return self._robots[robots]

    def _get(self, address: str, crawl_delay: float) -> AnyResponse:
        routed, timeout = self._routed(address), (min(4, self._settings.timeout), self._settings.timeout)
        get = partial(self._session.get, routed, timeout=timeout, allow_redirects=False, proxies=proxies_for(routed))
        if crawl_delay and not self._refresh and (cached := get(only_if_cached=True)).ok:
            return cached
        problem = "stopped"
        for wait in self._tries(address, crawl_delay):
            try:
                response = get(force_refresh=self._refresh)
            except requests.RequestException as error:
                reason = getattr(error.args[0], "reason", None) if error.args else None
                if isinstance(reason, ConnectTimeoutError | ProxyError):  # also refusals and unknown names
                    self.stop()
                    raise ScrapeError(
                        f"can't reach {urlsplit(routed).netloc}; check the network. Offline, "
                        "`stoicgen generate` and `stoicgen train --corpus FILE` still work"
                    ) from error
                problem = _explain(error)
            else:
                if response.status_code not in RETRIED:
                    return response
                problem = self._refusal(response)
                wait = self._asked_wait(response) if response.status_code in (429, 503) else wait
                if wait > LONGEST_WAIT:
                    raise ScrapeError(f"{address}: {problem}; it asks for a pause of {wait:.0f} s, so try again then")
            self._quiet_until = max(self._quiet_until, time.monotonic() + wait)
        raise AbandonedError if self._stopped.is_set() else ScrapeError(f"{address}: {problem}; try again later")

    def _tries(self, address: str, crawl_delay: float) -> Iterator[float]:
        """Each when its time has come, with the pause to make if it fails."""
        site = urlsplit(address).netloc
        for attempt in range(self._settings.tries):
            with self._delay_lock if crawl_delay else nullcontext():
                delay_ends = self._last_request.get(site, -math.inf) + crawl_delay
                if delay_ends - time.monotonic() > LONGEST_WAIT:
                    raise ScrapeError(f"{address}: the site asks for {crawl_delay:.0f} s between pages; try again then")
                if self._stopped.wait(max(0, max(delay_ends, self._quiet_until) - time.monotonic())):
                    return
                if crawl_delay:
                    self._last_request[site] = time.monotonic()
            yield self._settings.backoff * 2**attempt

    def _refusal(self, response: AnyResponse) -> str:
        answer = f"the site answered {response.status_code} {response.reason}"
        if response.status_code in (403, 429) and not self._contact:
            return f"{answer} (it may want to know who is asking: give your e-mail address with --contact)"
        return answer

    def _asked_wait(self, response: requests.Response) -> float:
        try:
            return Retry().parse_retry_after(response.headers.get("Retry-After", ""))
        except HTTPError:
            return self._settings.busy_wait


class AbandonedError(Exception):
    """Another page has failed, and its error is the one to report."""


def _explain(error: requests.RequestException) -> str:
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the page was cut off"
    return "the site stalled" if "timed out" in str(error) else str(error)
