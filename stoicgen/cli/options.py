"""Options that several commands share, and what they lead to."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Option

from stoicgen.display.terminal import console, write_line, write_result
from stoicgen.errors import UsageError

if TYPE_CHECKING:
    from stoicgen import Ensemble


Models = Annotated[
    str | None, Option(metavar="DIR", help="A models folder, or bundled. Default: the newest in ./models, or bundled.")
]
Members = Annotated[list[str] | None, Option(metavar="A,B", help="Use only these members.")]
Weights = Annotated[list[str] | None, Option("--weight", metavar="SCORER=N", help="Change a scorer's weight.")]
UseGrammar = Annotated[bool, Option("--grammar", help="Score grammar too, with a local LanguageTool (needs Java).")]
GrammarServer = Annotated[str | None, Option(metavar="URL", help="Score grammar with this LanguageTool server.")]
GrammarLanguage = Annotated[str, Option(metavar="CODE", help="The language that LanguageTool checks.")]
Guide = Annotated[bool, Option("--guide", help="Ask a pretrained language model too. Downloads 270 MB on first use.")]
GuideModel = Annotated[
    str | None, Option(metavar="NAME|DIR", help="The guide, from the Hugging Face hub or a folder. Implies --guide.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def split_commas(values: list[str] | None) -> list[str]:
    return [part.strip() for value in values or () for part in value.split(",") if part.strip()]


def write_json(value: object) -> None:
    write_result(json.dumps(value) + "\n")


@contextmanager
def open_ensemble(
    models: str | None,
    members: list[str] | None,
    weights: list[str] | None = None,
    grammar: bool = False,
    grammar_server: str | None = None,
    grammar_language: str = "en-US",
) -> Iterator["Ensemble"]:
    from stoicgen.generation.ensemble import Ensemble
    from stoicgen.store.runs import BUNDLED, newest_run

    if models is None:
        models = newest_run("characters", write_line) or BUNDLED
        write_line(f"using {'the bundled ensemble' if models == BUNDLED else models}")
    try:
        shares = {name.strip(): float(share) for name, share in (each.split("=") for each in split_commas(weights))}
    except ValueError:
        raise UsageError(f'--weight is "{",".join(weights or ())}"; expected the form fluency=2') from None
    with ExitStack() as stack:
        scorers = {}
        if grammar or grammar_server:
            from stoicgen.scoring.grammar import Grammar

            scorers["grammar"] = stack.enter_context(Grammar(grammar_server, grammar_language))
        yield Ensemble.load(models, members=split_commas(members), scorers=scorers, weights=shares)


def load_guide(ensemble: "Ensemble", name: str | None) -> None:
    """With any download announced and shown."""
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    columns = (BarColumn(), DownloadColumn(), TimeRemainingColumn())
    with Progress(*columns, console=console(), transient=True, disable=not console().is_interactive) as bar:

        def show(done: int, total: int) -> None:
            if not bar.tasks:
                write_line(f"downloading the guide, {total / 1e6:,.0f} MB, from huggingface.co; this happens once")
                bar.add_task("", total=total)
            bar.update(bar.task_ids[0], completed=done)

        guide = ensemble.load_guide(name, show)
    write_line(f"guided by {guide.name}")
    if guide.warning:
        write_line(guide.warning)
