"""The JSON API. It keeps nothing between requests, so no client can affect another's results."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from dataclasses import asdict
from typing import Any, TypeVar

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response, StreamingResponse
from starlette.concurrency import run_in_threadpool

from stoicgen import bundled
from stoicgen.display.scores import MEANINGS
from stoicgen.errors import UsageError
from stoicgen.generation.ensemble import Ensemble
from stoicgen.generation.results import Round
from stoicgen.machine import usable_cores
from stoicgen.store.runs import BUNDLED
from stoicgen.translation.translator import Translator
from stoicgen.web.requests import GenerateRequest, ScoreRequest, TranslateRequest

MOST_WAITING = 100
MOST_MAPS = 8
Result = TypeVar("Result")


class UnservedError(Exception):
    """The client has gone, or too many are waiting."""


class Turns:
    """Clients take turns at the cores, a round at a time."""

    def __init__(self) -> None:
        self._cores = asyncio.Semaphore(usable_cores())
        self._waiting = 0

    async def take(self, request: Request, work: Callable[[], Result]) -> Result:
        if self._waiting >= MOST_WAITING:
            raise UnservedError("too many requests are waiting; try again shortly")
        self._waiting += 1
        try:
            async with self._cores:
                if await request.is_disconnected():
                    raise UnservedError("the client has gone")
                return await run_in_threadpool(work)
        finally:
            self._waiting -= 1


def add_api(app: FastAPI, ensemble: Ensemble, translator: Translator | None) -> None:
    turns = Turns()
    for kind in (UsageError, UnservedError, RequestValidationError):
        app.add_exception_handler(kind, _refuse)

    @app.get("/api/models")
    def models() -> dict[str, Any]:
        """What is loaded."""
        return {
            "name": BUNDLED if ensemble.path == bundled.MODELS else ensemble.path.resolve().name,
            "members": ensemble.members,
            "voices": ensemble.manifest.voices,
            "scorers": {name: MEANINGS.get(name, "") for name in ensemble.jury.weights},
            "translator": translator
            and {"name": translator.path.resolve().name, "example": translator.manifest.examples[0]},
        }

    @app.post("/api/generate")
    async def generate(body: GenerateRequest, request: Request) -> StreamingResponse:
        """A line of JSON for each round, as soon as it is decided."""
        options: dict[str, Any] = {"random_seed": body.random_seed, "settings": body.settings, "written": body.written}
        rounds = await turns.take(request, lambda: ensemble.rounds(body.seed, body.sentences, **options))

        async def lines() -> AsyncIterator[str]:
            def decide() -> Round | None:
                return next(rounds, None)

            try:
                while round_ := await turns.take(request, decide):
                    yield json.dumps({"winner": asdict(round_.winner), **asdict(round_)}) + "\n"
            except (UsageError, UnservedError) as error:
                yield json.dumps({"error": str(error)}) + "\n"

        return StreamingResponse(lines(), media_type="application/x-ndjson")

    @app.post("/api/score")
    async def score(body: ScoreRequest, request: Request) -> list[dict[str, Any]]:
        """A score for each line that is not blank."""
        lines = [line for line in body.text.split("\n") if line.strip()]
        return list(map(asdict, await turns.take(request, lambda: ensemble.score(lines))))

    @app.post("/api/translate")
    async def translate(body: TranslateRequest, request: Request) -> dict[str, Any]:
        """The translation, line for line, and the attention of its first sentences."""
        if translator is None:
            raise UsageError("no translator is loaded; name one with --models")

        def work() -> dict[str, Any]:
            found = list(translator.translations(body.text.split("\n"), beam=body.beam))
            lines = [each.source for each in found if each.text and translator.has_attention][:MOST_MAPS]
            maps = [each for line in lines for each in translator.attention(line, beam=body.beam)][:MOST_MAPS]
            return {
                "text": "\n".join(each.text for each in found),
                "is_cut": any(each.is_cut for each in found),
                "attention": [vars(each) | {"weights": each.weights.astype(float).round(3).tolist()} for each in maps],
            }

        return await turns.take(request, work)


def _refuse(request: Request, error: Exception) -> Response:
    message = str(error)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        message = f"{'.'.join(map(str, first['loc'][1:])) or 'the request'}: {first['msg']}"
    printable = message.encode(errors="replace").decode()  # it may quote half of a surrogate pair
    return JSONResponse({"error": printable}, 503 if isinstance(error, UnservedError) else 400)
