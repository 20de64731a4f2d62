import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Option

from stoicgen import bundled
from stoicgen.cli.options import Column, Encoding, Kind, announce
from stoicgen.display.terminal import console, write_line, write_result
from stoicgen.errors import CorpusError, WishError

CORPUS = Path("corpus")
SAMPLE_SIZES = {"prose": 2, "verse": 4, "items": 10}


def train(
    grid: Annotated[str, Option(metavar="FILE", help="A grid file, or a built-in grid: default, classic.")] = "default",
    corpus: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="A file, folder or archive; - is standard input. Repeatable. Default: corpus."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: a folder of the run's own in ./models.")] = None,
    minutes: Annotated[float | None, Option(metavar="M", help="Wall time for the whole command.")] = None,
    epochs: Annotated[float | None, Option(metavar="N", help="Passes over the text, instead of a time.")] = None,
    kind: Kind = None,
    start_from: Annotated[
        str | None, Option("--from", metavar="MODELS", help="Fine-tune a models folder or bundled; or scratch.")
    ] = None,
    voices: Annotated[bool, Option("--voices", help="Make each file a voice, named after it.")] = False,
    encoding: Encoding = None,
    column: Column = None,
    replace: Annotated[bool, Option("--replace", help="Let this run replace a different one in --out.")] = False,
    tensorboard: Annotated[bool, Option("--tensorboard", help="Also write TensorBoard logs.")] = False,
) -> None:
    """Train a grid of models. The same command resumes a run that was stopped."""
    started = time.monotonic()
    from stoicgen.display.training import LiveTraining, ranking
    from stoicgen.text.corpus import Corpus
    from stoicgen.training.grid import Grid
    from stoicgen.training.trainer import Trainer

    members = Grid.read(grid)
    if not corpus and not any(CORPUS.glob("[!.]*")):
        raise CorpusError(
            f"there is no text in {CORPUS}/; run `stoicgen scrape`, name your own with --corpus, "
            f"or try the example: stoicgen train --corpus {bundled.EXAMPLE} --minutes 1"
        )
    text = Corpus.read(*corpus or [CORPUS], kind=kind, encoding=encoding, column=column, voices=voices)
    announce(text)
    trainer = Trainer(text, members, minutes=minutes, epochs=epochs, start_from=start_from, tensorboard=tensorboard)
    try:
        with closing(LiveTraining()) as live:
            ensemble = trainer.train(out, replace=replace, watcher=live, started=started)
    except KeyboardInterrupt:
        write_line("stopped; the same command resumes")
        raise
    console().print("", ranking(ensemble.manifest), "")
    try:
        write_result(ensemble.generate(sentences=SAMPLE_SIZES[text.kind]).text + "\n")
    except WishError as error:
        write_line(f"no sample: {error}")
    write_line(f"for more: stoicgen generate --models {ensemble.path}")
