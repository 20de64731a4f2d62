"""A worker process. It reads a dataset and then jobs from its input, and writes events to its output."""

import gc
import os
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

import psutil

from stoicgen.errors import TrainingError

# Neither TensorFlow nor Keras requires these, but they import them if they are installed, which can take seconds.
UNNEEDED = ("fsspec", "IPython", "jax", "matplotlib", "pandas", "PIL", "scipy", "sklearn", "tensorboard")


def main(load: Callable[[], tuple[bool, Callable[[Any, Any, int], Any]]]) -> None:
    """`load` gives whether there is a GPU, and what makes a train step of a spec, the dataset and the threads."""
    threading.Thread(target=_end_with_parent, args=(int(sys.argv[-1]),), daemon=True).start()
    commands, events = _take_streams()

    def report(event: object) -> None:
        pickle.dump(event, events, pickle.HIGHEST_PROTOCOL)
        events.flush()

    gc.disable()  # importing makes a million objects and no garbage
    from stoicgen.training.jobs import Failed
    from stoicgen.training.worker.loop import Loop

    has_gpu, make_train_step = load()
    gc.freeze()
    gc.enable()
    report(has_gpu)
    dataset, threads = pickle.load(commands)
    loop = None
    while True:
        job, continues = pickle.load(commands)
        try:
            if not (loop and continues):
                loop = None  # so that two members never hold memory together
                loop = Loop(job, lambda spec: make_train_step(spec, dataset, threads), report)
            loop.run(job)
        except TrainingError as error:
            report(Failed(str(error), "diverged"))
        except Exception as error:
            report(Failed(f"crashed with {type(error).__name__}: {' '.join(str(error).split())[:200]}"))


def _load_tensorflow() -> tuple[bool, Callable[[Any, Any, int], Any]]:
    sys.modules.update(dict.fromkeys(UNNEEDED))  # type: ignore[arg-type]
    import tensorflow as tf

    from stoicgen.store.specs import CharacterSpec
    from stoicgen.training.worker.train_step import has_gpu

    def make_train_step(spec: Any, dataset: Any, threads: int) -> Any:
        tf.config.threading.set_inter_op_parallelism_threads(1)
        tf.config.threading.set_intra_op_parallelism_threads(threads)
        if isinstance(spec, CharacterSpec):
            from stoicgen.training.characters.train_step import CharacterTrainStep

            return CharacterTrainStep(spec, dataset)
        from stoicgen.training.translators.train_step import TranslatorTrainStep

        return TranslatorTrainStep(spec, dataset)

    return has_gpu(), make_train_step


def _take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Out of libraries' reach. Only the main thread reads: on Windows, a blocked read of the standard input hangs
    any other thread that loads a native library (NumPy's issue 24290)."""
    commands, events = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return commands, events


def _end_with_parent(pid: int) -> None:
    """A closed pipe ends the worker too, but only once it is next used."""
    with suppress(psutil.NoSuchProcess):
        psutil.Process(pid).wait()
    os._exit(0)


if __name__ == "__main__":
    main(_load_tensorflow)
