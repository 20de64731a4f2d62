"""The live table of a training run."""

import time
from typing import Any

from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from stoicgen.display.cells import clock, loss, loss_name, perplexity
from stoicgen.display.leaderboard import plain_table
from stoicgen.display.terminal import console, printable, write_line
from stoicgen.store.manifest import Manifest, MemberRecord
from stoicgen.training.callbacks import Watcher
from stoicgen.training.jobs import Progress

MOST_ROWS, MOST_EXAMPLES = 16, 4
LOG_SECONDS = 30  # between a member's lines, where there is no terminal to redraw


class LiveTraining(Watcher):
    def __init__(self) -> None:
        self._latest: dict[str, Progress] = {}
        self._examples: dict[str, str] = {}
        self._logged: dict[str, float] = {}
        self._live: Live | None = None

    def note(self, message: str) -> None:
        write_line(message)

    def begin(self, manifest: Manifest[Any], deadline: float | None) -> None:
        self._manifest, self._deadline = manifest, deadline
        self._translates = manifest.task == "translation"
        self._speed = "tokens/s" if self._translates else "chars/s"
        if console().is_interactive:
            self._live = Live(console=console(), get_renderable=self._view, refresh_per_second=2, transient=True)
            self._live.start()

    def progress(self, member: MemberRecord[Any], progress: Progress) -> None:
        self._latest[member.name] = progress
        now, manifest = time.monotonic(), self._manifest
        if not self._live and now - self._logged.setdefault(member.name, now) > LOG_SECONDS:
            self._logged[member.name] = now
            more = f" (perplexity {perplexity(member.bits)})" if self._translates and member.bits else ""
            write_line(
                f"{member.name}: {progress.progress:.0%}, {loss_name(manifest)} "
                f"{loss(manifest, progress.training_bits)} in training, {loss(manifest, member.bits)} held out{more}, "
                f"{progress.symbols_per_second:,.0f} {self._speed}, {clock(progress.seconds_left)} left"
            )

    def example(self, member: MemberRecord[Any], text: str) -> None:
        if not self._live and text != self._examples.get(member.name):
            write_line(f"{member.name}: {text}")
        others = {name: each for name, each in self._examples.items() if name != member.name}
        self._examples = others | {member.name: text}  # a new dictionary, since another thread draws it

    def close(self) -> None:
        if self._live:
            self._live.stop()

    def _view(self) -> Group:
        manifest, extra = self._manifest, ("perplexity",) * self._translates
        table = plain_table("member", "progress", right=("training", "held out", *extra, self._speed, "left"))
        members = manifest.members
        if len(members) > MOST_ROWS:
            members = sorted(members, key=lambda each: each.status != "unfinished" or each.name not in self._latest)
        for member in members[:MOST_ROWS]:
            latest = self._latest.get(member.name)
            held_out = [loss(manifest, member.bits), *(perplexity(member.bits) for _ in extra)]
            if member.status != "unfinished" or latest is None:
                table.add_row(member.name, "waiting" if member.status == "unfinished" else member.status, "", *held_out)
            else:
                table.add_row(
                    member.name,
                    ProgressBar(1, latest.progress, width=10 if extra else 14),
                    loss(manifest, latest.training_bits),
                    *held_out,
                    f"{latest.symbols_per_second:,.0f}",
                    clock(latest.seconds_left),
                )
        left = "" if self._deadline is None else f"; {clock(self._deadline - time.monotonic())} left in all"
        caption = Text(f"{'nats a token' if self._translates else 'bits a character'}, lower is better{left}", "dim")
        shown = sorted(list(self._examples.items())[-MOST_EXAMPLES:])
        return Group(table, caption, *(Text.assemble((f"{name}: ", "cyan"), printable(text)) for name, text in shown))
