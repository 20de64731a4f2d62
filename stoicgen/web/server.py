"""Starting the playground."""

import os
import socket
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastapi.responses import FileResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from stoicgen.errors import UsageError
from stoicgen.generation.ensemble import Ensemble
from stoicgen.store.runs import BUNDLED, newest_run, open_models
from stoicgen.translation.translator import Translator
from stoicgen.web.api import add_api
from stoicgen.web.guard import Guard
from stoicgen.web.guide import OfferedGuide

PAGE = Path(__file__).with_name("page")
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class PageFiles(StaticFiles):
    """With types of our own. Windows' registry may call `.js` plain text, and then a browser won't run it."""

    def file_response(
        self, full_path: str | os.PathLike[str], stat_result: os.stat_result, scope: Scope, status_code: int = 200
    ) -> Response:
        return FileResponse(full_path, status_code, media_type=MEDIA_TYPES.get(Path(full_path).suffix))


def open_for_serving(paths: Sequence[str], on_skip: Callable[[str], None]) -> tuple[Ensemble, Translator | None]:
    """The named models. Character models default to the newest; with no name at all, so does the translator."""
    by_task = {open_models(path, task=None).manifest.task: path for path in paths}
    if len(by_task) < len(paths):
        raise UsageError("the playground takes one folder of character models, and one translator")
    on_skip = cache(on_skip)  # both searches may meet one damaged folder
    translator = by_task.get("translation") if paths else newest_run("translation", on_skip)
    ensemble = Ensemble.load(by_task.get("characters") or newest_run("characters", on_skip) or BUNDLED)
    return ensemble, Translator.load(translator) if translator else None


def make_app(ensemble: Ensemble, translator: Translator | None, host: str, guide: OfferedGuide) -> FastAPI:
    app = FastAPI(title="stoicgen", docs_url=None, redoc_url=None)  # those pages load scripts from another host
    add_api(app, ensemble, translator, guide)
    app.mount("/", PageFiles(directory=PAGE, html=True))
    app.add_middleware(Guard, host=host)
    return app


def run_server(app: FastAPI, host: str, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve until interrupted. `on_ready` gets the page's address."""
    is_v6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise UsageError(f"can't listen on {host}, port {port}: {cause}; choose another --port or --host") from None
    config = uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1)
    with listener:
        on_ready(f"http://{f'[{host}]' if is_v6 else host}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
