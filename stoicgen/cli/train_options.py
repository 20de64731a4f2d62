"""Options that both kinds of training share, and the training itself."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Option

from stoicgen.display.terminal import console, write_line

if TYPE_CHECKING:
    from stoicgen import Ensemble, Trainer, Translator

Out = Annotated[Path | None, Option(metavar="DIR", help="Default: a folder of the run's own in ./models.")]
Minutes = Annotated[float | None, Option(metavar="M", help="Wall time for the whole command.")]
Epochs = Annotated[float | None, Option(metavar="N", help="Passes over the data, instead of a time.")]
Halving = Annotated[bool, Option("--halving", help="Start all members, and go on with only the most useful.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Train on the workers of this Dask scheduler.")]
Replace = Annotated[bool, Option("--replace", help="Let this run replace a different one in --out.")]
TensorBoard = Annotated[bool, Option("--tensorboard", help="Also write TensorBoard logs.")]
Trained = TypeVar("Trained", "Ensemble", "Translator")


def train_in_view(trainer: "Trainer[Trained]", out: Path | None, replace: bool, started: float) -> Trained:
    from stoicgen.display.ranking import ranking
    from stoicgen.display.training import LiveTraining

    try:
        with closing(LiveTraining()) as live:
            trained = trainer.train(out, replace=replace, watcher=live, started=started)
    except KeyboardInterrupt:
        write_line("stopped; the same command resumes")
        raise
    console().print("", ranking(trained.manifest), "")
    return trained
