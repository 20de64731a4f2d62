"""The JSON API. It keeps nothing between requests, so no client can affect another's results."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from dataclasses import asdict, replace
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
from stoicgen.web import requests
from stoicgen.web.guide import OfferedGuide
from stoicgen.web.requests import GenerateRequest, InspectRequest, ScoreRequest, TranslateRequest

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


def add_api(app: FastAPI, ensemble: Ensemble, translator: Translator | None, guide: OfferedGuide) -> None:
    turns = Turns()
    for kind in (UsageError, UnservedError, RequestValidationError):
        app.add_exception_handler(kind, _refuse)

    @app.get("/api/models")
    def models() -> dict[str, Any]:
        """What is loaded."""
        return {
            "name": BUNDLED if ensemble.path == bundled.MODELS else ensemble.path.resolve().name,
            "kind": ensemble.manifest.kind,
            "members": ensemble.members,
            "voices": ensemble.manifest.voices,
            "scorers": {name: MEANINGS.get(name, "") for name in ensemble.jury.weights},
            "guide": guide.name,
            "limits": {
                "characters": requests.MOST_CHARACTERS,
                "sentences": requests.MOST_SENTENCES,
                "written": requests.MOST_WRITTEN,
            },
            "translator": translator
            and {
                "name": translator.path.resolve().name,
                "members": translator.members,
                "has_attention": translator.has_attention,
                "example": translator.manifest.examples[0],
            },
        }

    @app.post("/api/generate")
    async def generate(body: GenerateRequest, request: Request) -> StreamingResponse:
        """A line of JSON for each round, as soon as it is decided."""
        settings, credit = body.settings, {}
        if settings.is_guided:
            credit = {"guide": guide.name, "warning": await guide.ready(ensemble)}
            settings = replace(settings, guide_model=guide.model)
        options: dict[str, Any] = {"random_seed": body.random_seed, "settings": settings, "written": body.written}
        rounds = await turns.take(request, lambda: ensemble.rounds(body.seed, body.sentences, **options))

        async def lines() -> AsyncIterator[str]:
            def decide() -> Round | None:
                return next(rounds, None)

            try:
                while round_ := await turns.take(request, decide):
                    yield json.dumps({"winner": asdict(round_.winner), **asdict(round_), **credit}) + "\n"
            except (UsageError, UnservedError) as error:
                yield json.dumps({"error": str(error)}) + "\n"

        return StreamingResponse(lines(), media_type="application/x-ndjson")

    @app.post("/api/score")
    async def score(body: ScoreRequest, request: Request) -> list[dict[str, Any]]:
        """A score for each line that is not blank."""
        lines = [line for line in body.lines if line.strip()]
        if body.guide:
            await guide.ready(ensemble)
        model = guide.model if body.guide else None  # to name one is to ask for it
        return list(map(asdict, await turns.take(request, lambda: ensemble.score(lines, body.guide, model))))

    @app.post("/api/inspect")
    async def inspect(body: InspectRequest, request: Request) -> dict[str, Any]:
        """How surprising each character was, and what each contestant expects next."""
        return await turns.take(request, lambda: ensemble.inspect(body.text, voice=body.voice).as_dict())

    @app.post("/api/translate")
    async def translate(body: TranslateRequest, request: Request) -> dict[str, Any]:
        """The translation, what the reader should know of it, and the attention of its first sentences."""
        if translator is None:
            raise UsageError("no translator is loaded; name one with --models")

        def work() -> dict[str, Any]:
            found = list(translator.translations(body.lines, beam=body.beam, unwrap=body.unwrap))
            maps, sentences = translator.attention_maps(found, body.beam, MOST_MAPS)
            return {
                "text": "\n".join(each.text for each in found),
                "is_cut": any(each.is_cut for each in found),
                "notes": list(dict.fromkeys(note for each in found for note in each.notes)),
                "sentences": sentences,
                "attention": [vars(each) | {"weights": each.weights.astype(float).round(3).tolist()} for each in maps],
            }

        return await turns.take(request, work)


def _refuse(request: Request, error: Exception) -> Response:
    message = requests.problem(error.errors()[0]) if isinstance(error, RequestValidationError) else str(error)
    printable = message.encode(errors="replace").decode()  # it may quote half of a surrogate pair
    return JSONResponse({"error": printable}, 503 if isinstance(error, UnservedError) else 400)
