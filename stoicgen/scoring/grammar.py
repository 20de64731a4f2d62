"""Grammar, by LanguageTool."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import accumulate
from typing import Any, Self
from urllib.parse import urlsplit

from language_tool_python import LanguageTool
from language_tool_python.exceptions import LanguageToolError

from stoicgen.errors import GrammarError, UsageError
from stoicgen.loopback import proxies_for
from stoicgen.scoring.grammar_server import local_server
from stoicgen.scoring.inputs import Context, Fault, Sentence, Verdict

PUBLIC_SERVICES = ("languagetool.org", "languagetoolplus.com")
# Spelling fires on words such as "knowest", and repeated openings on rivals that share a request.
IGNORED_RULES = {"MORFOLOGIK_RULE_EN_US", "ENGLISH_WORD_REPEAT_BEGINNING_RULE", "PARAGRAPH_REPEAT_BEGINNING_RULE"}
GREETING_SECONDS, CHECK_SECONDS = 5, 12
SENTENCES_PER_REQUEST = 40
BREAK = "\n\n"


def is_public_service(host: str) -> bool:
    return f".{host.lower().rstrip('.')}".endswith(tuple(f".{service}" for service in PUBLIC_SERVICES))


def _root(server: str) -> str:
    """The address to which the client adds "v2/". Without a last slash, it would drop a prefix."""
    try:
        parts = urlsplit(server if "://" in server else f"http://{server}")
    except ValueError:
        raise UsageError(f'the grammar server is "{server}"; expected an address such as 127.0.0.1:8081') from None
    if is_public_service(parts.hostname or ""):
        raise UsageError("LanguageTool's public service forbids automated use; name a server of your own")
    prefix = re.sub(r"/v2(/check|/languages)?$", "", parts.path.rstrip("/"))
    return f"{parts.scheme}://{parts.netloc}{prefix}/"


class _Client(LanguageTool):
    _TIMEOUT: Any = GREETING_SECONDS  # the client's own is 300
    _server = None  # its destructor reads this, even where its constructor failed


class Grammar:
    """A scorer: each fault that LanguageTool finds halves it. Use it in a `with` block."""

    def __init__(self, server: str | None = None, language: str = "en-US") -> None:
        """With no server's address, start one on this machine, which needs Java 17."""
        self._faults: dict[str, list[Fault]] = {}
        with ExitStack() as stack:
            self._address = _root(server or stack.enter_context(local_server()))
            with self._explaining():
                self._client = _Client(language, remote_server=self._address, proxies=proxies_for(self._address))
            self._cleanup = stack.pop_all()
        self._client._TIMEOUT = CHECK_SECONDS
        self._client.disabled_rules = set(IGNORED_RULES)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def __call__(self, sentence: Sentence, context: Context) -> Verdict:
        if sentence.text not in self._faults:
            self.prepare([sentence])
        faults = self._faults[sentence.text]
        return Verdict(0.5 ** len(faults), faults)

    def prepare(self, sentences: list[Sentence]) -> None:
        """Check a round's sentences in one request."""
        self._faults = {sentence.text: [] for sentence in sentences if sentence.text.strip()}
        texts = list(self._faults)
        for first in range(0, len(texts), SENTENCES_PER_REQUEST):
            self._check(texts[first : first + SENTENCES_PER_REQUEST])

    def _check(self, texts: list[str]) -> None:
        whole = BREAK.join(texts)
        starts = [0, *accumulate(len(text) + len(BREAK) for text in texts)]
        with self._explaining():
            matches = self._client.check(whole)
        for match in matches:
            if match.rule_id.startswith(("MORFOLOGIK", "HUNSPELL")) or "SPELLER" in match.rule_id:
                continue  # spelling, in the other languages
            index = bisect_right(starts, match.offset) - 1
            start = match.offset - starts[index]
            # The client turns the offset into characters, but leaves the length in UTF-16 units.
            faulty = texts[index][start:].encode("utf-16-le")[: 2 * match.error_length].decode("utf-16-le", "ignore")
            self._faults[texts[index]].append(Fault(start, start + len(faulty), match.message))

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise UsageError(f"LanguageTool at {self._address}: {error}") from error
        except (LanguageToolError, KeyError, TypeError, AttributeError) as error:
            raise GrammarError(f"no LanguageTool server answers at {self._address}; start one there") from error
