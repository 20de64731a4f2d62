import shlex
import time
from pathlib import Path
from typing import Annotated

from typer import Option

from stoicgen.cli import pair_options, reading, train_options
from stoicgen.display.terminal import write_line, write_result


def train(
    pairs: pair_options.PairsFile = None,
    source: pair_options.Source = None,
    target: pair_options.Target = None,
    grid: Annotated[
        str, Option(metavar="FILE", help="A grid file, or a built-in grid: default, lstm, gru, glove.")
    ] = "default",
    out: train_options.Out = None,
    minutes: train_options.Minutes = None,
    epochs: train_options.Epochs = None,
    valid_pairs: Annotated[
        Path | None, Option(metavar="FILE", help="Validate on these. Default: split some off.")
    ] = None,
    valid_source: Annotated[Path | None, Option(metavar="FILE", help="The same, as aligned files.")] = None,
    valid_target: Annotated[Path | None, Option(metavar="FILE", help="The same, as aligned files.")] = None,
    example: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A sentence to hold out, and to watch improve. Repeatable.")
    ] = None,
    vectors: Annotated[Path | None, Option(metavar="FILE", help="Word vectors, instead of the grid's.")] = None,
    reverse: pair_options.Reverse = False,
    max_pairs: pair_options.MaxPairs = None,
    max_words: pair_options.MaxWords = None,
    columns: pair_options.Columns = None,
    encoding: reading.Encoding = None,
    halving: train_options.Halving = False,
    cluster: train_options.Cluster = None,
    replace: train_options.Replace = False,
    tensorboard: train_options.TensorBoard = False,
) -> None:
    """Train a grid of translators. The same command resumes a run that was stopped."""
    started = time.monotonic()
    from stoicgen.training.grid import Grid
    from stoicgen.training.trainer import Trainer

    members = Grid.read(grid, task="translation")
    training = pair_options.read_pairs((pairs, source, target), columns, encoding, reverse, (max_pairs, max_words))
    held = (valid_pairs, valid_source, valid_target)
    trainer = Trainer(
        training,
        members.with_vectors(vectors) if vectors else members,
        minutes=minutes,
        epochs=epochs,
        halving=halving,
        cluster=cluster,
        tensorboard=tensorboard,
        validation=pair_options.read_pairs(held, columns, encoding, reverse, prefix="--valid-") if any(held) else None,
        examples=example or (),
    )
    translator = train_options.train_in_view(trainer, out, replace, started)
    for each in translator.translations(translator.manifest.examples):
        write_result(f"{each.source} → {each.text}\n")
    write_line(f"for more: stoicgen translate run --models {shlex.quote(str(translator.path))}")
