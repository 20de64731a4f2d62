from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from stoicgen.display.terminal import console, write_result


def scrape(
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="[SOURCE]...",
            help="meditations, letters, epictetus, seneca-essays, all, multi30k, gutenberg:ID, or a page's address. "
            "Default: meditations letters.",
        ),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: corpus; for sentence pairs, pairs.")] = None,
    mirror: Annotated[str | None, Option(metavar="URL", help="Fetch https://HOST/PATH from URL/HOST/PATH.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace files even if they were edited.")] = False,
    refresh: Annotated[bool, Option("--refresh", help="Fetch pages again, though they are cached.")] = False,
    contact: Annotated[str | None, Option(metavar="ADDRESS", help="Tell sites how to reach you.")] = None,
) -> None:
    """Fetch works from the web as clean text, one file a work."""
    from rich.progress import MofNCompleteColumn, Progress

    from stoicgen.scraping import catalogue, scraper

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console(), transient=True, disable=not console().is_interactive) as bar:
        task = bar.add_task("Fetching pages", total=None)
        paths = scraper.scrape(
            sources or catalogue.DEFAULT,
            out,
            mirror=mirror,
            overwrite=overwrite,
            refresh=refresh,
            contact=contact,
            on_page=lambda done, total: bar.update(task, completed=done, total=total),
        )
    write_result("".join(f"{path}\n" for path in paths))
