"""The `stoicgen` command, and how its failures are shown."""

import io
import os
import sys
from typing import Annotated

import typer

from stoicgen.cli import evaluate, export, generate, inspect, read, report, score, scrape, serve, train, translate
from stoicgen.cli.entry import is_interrupt
from stoicgen.display.terminal import write_line
from stoicgen.errors import StoicgenError, UsageError

app = typer.Typer(
    name="stoicgen",
    help="Train ensembles of character-level GRUs and LSTMs in minutes, and let them compete to write.",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (scrape.scrape, read.read, train.train, generate.generate, score.score, inspect.inspect):
    app.command()(command)
app.command("eval")(evaluate.evaluate)
app.command()(report.report)
app.command()(serve.serve)
app.command()(export.export)
app.add_typer(translate.app, name="translate")


@app.callback(invoke_without_command=True)
def _options(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Show a traceback on failure.")] = False,
) -> None:
    if version:
        from importlib import metadata

        print(f"stoicgen {metadata.version('stoicgen')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main() -> None:
    """The one place that changes settings of the process, which here is our own."""
    # NumPy's threads would only spin beside the networks' own, and starting them takes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or pipe has no encoding of its own, and the locale's could lose characters.
            is_ours = not stream.isatty() and "PYTHONIOENCODING" not in os.environ
            stream.reconfigure(encoding="utf-8" if is_ours else None, errors="replace")
    arguments = [argument for argument in sys.argv[1:] if argument != "--debug"]  # so that it works anywhere
    try:
        sys.exit(app(arguments, prog_name="stoicgen", standalone_mode=False))
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(130)
    except Exception as error:
        if "--debug" in sys.argv or is_interrupt(error):
            raise
        message, code = _explain(error)
        write_line(f"stoicgen: {message}")
        sys.exit(code)


def _explain(error: Exception) -> tuple[str, int]:
    if isinstance(error, StoicgenError):
        return str(error), 2 if isinstance(error, UsageError) else 1
    if format_message := getattr(error, "format_message", None):  # the parser's own errors
        return f"{format_message()} See --help.", 2
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'output'}: {error.strerror}", 1
    return f"{type(error).__name__}: {error}; --debug shows where", 1
