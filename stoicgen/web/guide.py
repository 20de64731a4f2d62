"""The one guide that the server offers. It is loaded when a client first asks for it."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from starlette.concurrency import run_in_threadpool

from stoicgen.generation.ensemble import Ensemble
from stoicgen.pretrained.model import DEFAULT_MODEL

Loader = Callable[[Ensemble, str | None], object]


class OfferedGuide:
    def __init__(self, model: str | None = None, load: Loader = lambda ensemble, model: None) -> None:
        """`load` may load it in a way that shows the download."""
        self.model = model
        self.name = Path(model or DEFAULT_MODEL).name  # a folder's path would end up in shared links
        self._load = load
        self._is_loaded = False
        self._loading = asyncio.Lock()

    async def ready(self, ensemble: Ensemble) -> str | None:
        """Any warning about it. A download takes no turn at the cores, so other clients go on meanwhile."""
        async with self._loading:
            if not self._is_loaded:
                await run_in_threadpool(self._load, ensemble, self.model)
            guide = await run_in_threadpool(ensemble.load_guide, self.model)
            self._is_loaded = True
            return guide.warning
