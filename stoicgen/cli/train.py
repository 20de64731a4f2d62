import shlex
import time
from pathlib import Path
from typing import Annotated

from typer import Option

from stoicgen import bundled
from stoicgen.cli import train_options
from stoicgen.cli.reading import Column, Encoding, KeepAddresses, Kind, announce
from stoicgen.display.terminal import write_line, write_result
from stoicgen.errors import CorpusError, WishError

CORPUS = Path("corpus")
SAMPLE_SIZES = {"prose": 2, "verse": 4, "items": 10}


def train(
    grid: Annotated[
        str, Option(metavar="FILE", help="A grid file, or a built-in grid: default, classic, textbook.")
    ] = "default",
    corpus: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="A file, folder or archive; - is standard input. Repeatable. Default: corpus."),
    ] = None,
    out: train_options.Out = None,
    minutes: train_options.Minutes = None,
    epochs: train_options.Epochs = None,
    kind: Kind = None,
    start_from: Annotated[
        str | None, Option("--from", metavar="MODELS", help="Fine-tune a models folder or bundled; or scratch.")
    ] = None,
    voices: Annotated[bool, Option("--voices", help="Make each sender, or else each file, a voice.")] = False,
    encoding: Encoding = None,
    column: Column = None,
    keep_addresses: KeepAddresses = False,
    halving: train_options.Halving = False,
    cluster: train_options.Cluster = None,
    replace: train_options.Replace = False,
    tensorboard: train_options.TensorBoard = False,
) -> None:
    """Train a grid of models. The same command resumes a run that was stopped."""
    started = time.monotonic()
    from stoicgen.text.corpus import Corpus
    from stoicgen.training.grid import Grid
    from stoicgen.training.trainer import Trainer

    members = Grid.read(grid)
    if not corpus and not any(CORPUS.glob("[!.]*")):
        raise CorpusError(
            f"there is no text in {CORPUS}/; run `stoicgen scrape`, name your own with --corpus, "
            f"or try the example: stoicgen train --corpus {bundled.EXAMPLE} --minutes 1"
        )
    text = Corpus.read(
        *corpus or [CORPUS], kind=kind, encoding=encoding, column=column, voices=voices, keep_addresses=keep_addresses
    )
    announce(text)
    trainer = Trainer(
        text,
        members,
        minutes=minutes,
        epochs=epochs,
        halving=halving,
        cluster=cluster,
        tensorboard=tensorboard,
        start_from=start_from,
    )
    ensemble = train_options.train_in_view(trainer, out, replace, started)
    try:
        write_result(ensemble.generate(sentences=SAMPLE_SIZES[text.kind]).text + "\n")
    except WishError as error:
        write_line(f"no sample: {error}")
    write_line(f"for more: stoicgen generate --models {shlex.quote(str(ensemble.path))}")
