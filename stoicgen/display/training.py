"""The live table of a training run, and its final ranking."""

import time

from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from stoicgen.display.leaderboard import plain_table
from stoicgen.display.terminal import console, printable, write_line
from stoicgen.store.manifest import CONSENSUS, Manifest, MemberRecord
from stoicgen.training.jobs import Progress
from stoicgen.training.trainer import Watcher

MOST_ROWS = 16
MOST_WORKS = 4
LOG_SECONDS = 30  # between a member's lines, where there is no terminal to redraw


class LiveTraining(Watcher):
    def __init__(self) -> None:
        self._members: list[MemberRecord] = []
        self._latest: dict[str, Progress] = {}
        self._logged: dict[str, float] = {}
        self._deadline: float | None = None
        self._live = Live(console=console(), get_renderable=self._table, refresh_per_second=2, transient=True)

    def note(self, message: str) -> None:
        write_line(message)

    def begin(self, members: list[MemberRecord], deadline: float | None) -> None:
        self._members, self._deadline = members, deadline
        if console().is_interactive:
            self._live.start()

    def progress(self, member: MemberRecord, progress: Progress) -> None:
        self._latest[member.name] = progress
        now = time.monotonic()
        if not console().is_interactive and now - self._logged.setdefault(member.name, now) > LOG_SECONDS:
            self._logged[member.name] = now
            write_line(
                f"{member.name}: {progress.progress:.0%}, {progress.training_bits:.3f} bits/char in training, "
                f"{_bits(member.bits_per_char)} held out, {progress.characters_per_second:,.0f} chars/s, "
                f"{_clock(progress.seconds_left)} left"
            )

    def close(self) -> None:
        self._live.stop()

    def _table(self) -> Table:
        table = plain_table("member", "progress", right=("training", "held out", "chars/s", "left"))
        left = "" if self._deadline is None else f"; {_clock(self._deadline - time.monotonic())} left in all"
        table.caption, table.caption_justify = f"bits a character, lower is better{left}", "left"
        members = self._members
        if len(members) > MOST_ROWS:
            members = sorted(members, key=lambda each: each.status != "unfinished" or each.name not in self._latest)
        for member in members[:MOST_ROWS]:
            latest = self._latest.get(member.name)
            if member.status != "unfinished" or latest is None:
                status = "waiting" if member.status == "unfinished" else member.status
                table.add_row(member.name, status, "", _bits(member.bits_per_char))
            else:
                table.add_row(
                    member.name,
                    ProgressBar(1, latest.progress, width=14),
                    _bits(latest.training_bits),
                    _bits(member.bits_per_char),
                    f"{latest.characters_per_second:,.0f}",
                    _clock(latest.seconds_left),
                )
        return table


def ranking(manifest: Manifest) -> Table:
    members = sorted(manifest.usable_members, key=lambda member: member.bits_per_char or 0)
    sizes = {work.name: work.characters for work in manifest.works}
    works = sorted(members[0].bits_by_work, key=lambda name: -sizes[name])[:MOST_WORKS] if len(sizes) > 1 else []
    table = plain_table("member", "network", right=("bits/char", *works, "weight"), title="Ranking, on held-out text")
    if len(members) > 1:
        table.add_row(CONSENSUS, "all, mixed", _bits(manifest.bits_per_char), style="bold green")
    for member in members:
        spec = member.spec
        by_work = (_bits(member.bits_by_work[work]) for work in works)
        network = f"{spec.cell} {spec.layers}x{spec.units}"
        table.add_row(member.name, network, _bits(member.bits_per_char), *by_work, f"{member.mixture_weight:.0%}")
    left_out = (f"{each.name}: {each.problem}" for each in manifest.members if each.problem)
    table.caption, table.caption_justify = printable("\n".join(left_out)) or None, "left"
    return table


def _bits(bits: float | None) -> str:
    return "-" if bits is None else f"{bits:.3f}"


def _clock(seconds: float) -> str:
    minutes, rest = divmod(max(0, round(seconds)), 60)
    return f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
