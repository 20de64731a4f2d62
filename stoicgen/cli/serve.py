import importlib.util
from typing import Annotated

from typer import Option

from stoicgen.cli import options
from stoicgen.display.terminal import write_line
from stoicgen.errors import UsageError


def serve(
    models: Annotated[
        list[str] | None,
        Option(metavar="DIR", help="Character models, a translator, or one of each. Default: the newest in ./models."),
    ] = None,
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any that is free.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="Listen here. Whoever can reach it can use it.")] = "127.0.0.1",
    guide_model: Annotated[
        str | None, Option(metavar="NAME|DIR", help="The guide, where the page asks for one: a hub name or a folder.")
    ] = None,
) -> None:
    """Open the playground: a local page where you take part in the contest."""
    if not all(map(importlib.util.find_spec, ("fastapi", "uvicorn"))):
        raise UsageError('the playground is not installed; in the clone, run: pip install ".[web]"')
    from stoicgen.web.guide import OfferedGuide
    from stoicgen.web.server import make_app, open_for_serving, run_server

    app = make_app(*open_for_serving(models or [], write_line), host, OfferedGuide(guide_model, options.load_guide))
    run_server(app, host, port, lambda url: write_line(f"the playground is at {url}; Ctrl-C stops it"))
