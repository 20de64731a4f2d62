"""Finding a model by name: in a folder, in the Hugging Face hub's cache, or else on the hub."""

import logging
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from huggingface_hub import constants

from stoicgen.errors import GuideError
from stoicgen.pretrained import checkpoint
from stoicgen.pretrained.checkpoint import CARD, CONFIG, INDEX, WEIGHTS

OnDownload = Callable[[int, int], None]
HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


def model_folder(name: str | Path, on_download: OnDownload | None) -> Path:
    with suppress(OSError, RuntimeError):  # too long for a path, or the home of an unknown user
        if name and (folder := Path(name).expanduser()).is_dir():
            return folder
    if isinstance(name, Path) or not HUB_NAME.fullmatch(name):
        raise GuideError(f"the guide {str(name)!r} is neither a folder nor a name of the form owner/model")
    # The cache's layout is documented, and the library's own look-up would import its HTTP client.
    snapshots = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots").glob("*")
    if complete := [snapshot for snapshot in snapshots if not checkpoint.missing_files(snapshot)]:
        return max(complete, key=lambda snapshot: snapshot.stat().st_mtime)
    with _explained(name), _unlogged():
        return _download(name, on_download or (lambda done, total: None))


def _download(name: str, on_download: OnDownload) -> Path:
    import httpx2
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

    def size(file: str) -> int | None:
        with suppress(errors.RemoteEntryNotFoundError):
            return get_hf_file_metadata(hf_hub_url(name, file, revision=commit)).size or 0
        return None

    def fetch(file: str, on_bytes: Callable[[int], None] = lambda done: None) -> Path:
        try:
            return Path(hf_hub_download(name, file, revision=commit, tqdm_class=_progress_class(on_bytes)))
        except (httpx2.TransportError, OSError, RuntimeError) as error:
            if getattr(error, "errno", None) or isinstance(error, errors.HfHubHTTPError):
                raise  # the disk's fault, or the hub's answer
            raise GuideError(f"the download of {name} was cut short: check the network, and try again") from error

    try:
        commit = get_hf_file_metadata(hf_hub_url(name, CONFIG)).commit_hash
    except errors.RemoteEntryNotFoundError:
        raise checkpoint.lacks(name, CONFIG) from None
    folder = fetch(CONFIG).parent
    checkpoint.runnable_config(folder, name)  # refuse before the long wait
    if size(WEIGHTS) is None and size(INDEX) is not None:
        fetch(INDEX)
    # The card goes first, as nothing more is fetched once the files that are needed are there.
    sizes = {}
    for file in (CARD, *checkpoint.missing_files(folder)):
        if (found := size(file)) is not None:
            sizes[file] = found
        elif file != CARD:
            raise checkpoint.lacks(name, file)
    before, total = 0, sum(sizes.values())
    on_download(0, total)
    for file, length in sizes.items():
        fetch(file, lambda done: on_download(min(before + done, total), total))  # noqa: B023 (called at once)
        before += length
    on_download(total, total)
    return folder


def _progress_class(on_bytes: Callable[[int], None]) -> Any:
    """What the hub's library takes for a progress bar. It makes a new one to resume a file."""

    class Progress:
        def __init__(self, initial: int = 0, total: int | None = None, **_: Any) -> None:
            self.n, self.total = initial, total

        def update(self, count: int = 1) -> None:
            self.n += count
            on_bytes(self.n)

        def __enter__(self) -> "Progress":
            return self

        def _ignore(self, *_: Any, **__: Any) -> None:
            pass

        __exit__ = close = refresh = set_postfix_str = set_transfer_postfix_str = _ignore
        update_transfer = _ignore  # without this, a second bar would count the same bytes again

    return Progress


@contextmanager
def _explained(name: str) -> Iterator[None]:
    import httpx2
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError as error:
        raise GuideError(f"{name} is gated: accept its terms on the hub, and then run `hf auth login`") from error
    except (errors.HfHubHTTPError, errors.HFValidationError) as error:
        status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else 404
        if status in (401, 403, 404):
            raise GuideError(f"the guide {name} is neither a folder nor a public model on the hub") from error
        raise GuideError(f"the hub answered {status} when asked for {name}: try again later") from error
    except errors.OfflineModeIsEnabled as error:
        raise GuideError(f"{name} has not been downloaded yet, and HF_HUB_OFFLINE is set") from error
    except (httpx2.HTTPError, errors.LocalEntryNotFoundError, errors.FileMetadataError) as error:
        raise GuideError(f"{name} must be downloaded once, and the hub can't be reached: check the network") from error
    except OSError as error:
        raise GuideError(f"can't save {name} in {constants.HF_HUB_CACHE}: {error.strerror or error}") from error


@contextmanager
def _unlogged() -> Iterator[None]:
    """The hub's library prints each retry. Only this thread's are held back, and only meanwhile."""
    from huggingface_hub.utils.logging import get_logger

    handlers, thread = list(get_logger().handlers), threading.get_ident()

    def from_elsewhere(record: logging.LogRecord) -> bool:
        return record.thread != thread

    for handler in handlers:
        handler.addFilter(from_elsewhere)
    try:
        yield
    finally:
        for handler in handlers:
            handler.removeFilter(from_elsewhere)
