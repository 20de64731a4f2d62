"""Which members train, with what settings, and for how long."""

from dataclasses import dataclass
from typing import Any

from stoicgen import limits
from stoicgen.errors import GridError
from stoicgen.machine import free_memory
from stoicgen.store.manifest import MemberRecord, Standing
from stoicgen.store.specs import Budget
from stoicgen.training.grid import GridMember
from stoicgen.training.halving import Rung, rungs
from stoicgen.training.task import Task

LEAST_SECONDS = 70  # a member; below it, fewer members for longer make the better ensemble


@dataclass(frozen=True)
class Plan:
    budget: Budget
    task: Task[Any, Any]
    cores: int
    halving: bool = False

    def records(self, source: str) -> list[MemberRecord[Any]]:
        """A fresh record for each member that the budget has room for. Raises the grid's remaining mistakes."""
        records = []
        chosen = self._affordable()
        allowance, memory = self._allowance(len(chosen)), free_memory()
        for member in chosen:
            spec = self.task.fit(member, allowance)
            if (size := self.task.manifest.parameters(spec)) > limits.MEMBER_PARAMETERS:
                raise GridError(
                    f"{source}: {member.key} has {size:,} parameters, and the limit is {limits.MEMBER_PARAMETERS:,}; "
                    "lower its units, layers or embedding"
                )
            if (needed := self.task.worker_bytes(spec)) > memory:
                raise GridError(
                    f"{source}: {member.key} needs about {needed / 1e9:.1f} GB of memory, more than is free; "
                    "lower its batch or units"
                )
            record: Any = MemberRecord.__class_getitem__(type(spec))
            standing = Standing(budget=self.budget)
            records.append(record(name=member.name, requested=member.settings, spec=spec, standing=standing))
        return records

    def rungs(self, members: int) -> list[Rung]:
        seconds = 60 * self.budget.amount if self.budget.unit == "minutes" else None
        return rungs(members, self.cores, seconds) if self.halving else [Rung(members, 1)]

    def lengths(self, members: list[MemberRecord[Any]]) -> dict[str, float]:
        """Seconds that the whole schedule takes, for each member with work left. Its standing moves to this budget."""
        allowance = self._allowance(len(members))
        lengths = {}
        for member in members:
            standing = member.standing
            symbols = self.budget.amount * self.task.epoch_symbols(member.spec)
            is_no_more = standing.budget.unit == self.budget.unit and standing.budget.amount >= self.budget.amount
            is_out = member.status == "diverged" or (member.status == "stopped" and self.halving)
            if is_out or (member.status == "converged" and allowance):
                continue
            if standing.budget != self.budget:
                progress = standing.seconds / allowance if allowance else standing.symbols / symbols
                if member.status in ("finished", "converged") and (is_no_more or progress >= 1):
                    continue
                standing.budget, standing.progress = self.budget, min(progress, 0.999)
            elif member.status == "finished":
                continue
            member.status, member.problem = "unfinished", None
            lengths[member.name] = allowance or symbols * self.task.seconds_per_symbol(member.spec)
        return lengths

    def _allowance(self, members: int) -> float | None:
        """Seconds of one core for each member that goes all the way."""
        if self.budget.unit == "epochs":
            return None
        steps = self.rungs(members)
        starts = [0, *(rung.until for rung in steps)]
        turns = sum(
            max(1, rung.members / self.cores) * (rung.until - at) for rung, at in zip(steps, starts, strict=False)
        )
        return 60 * self.budget.amount / turns

    def _affordable(self) -> list[GridMember]:
        members = self.task.members
        chosen = list(members)
        for member in reversed(members):
            allowance = self._allowance(len(chosen))
            is_crowded = allowance is not None and len(chosen) > self.cores and allowance < LEAST_SECONDS
            leaves_a_core_idle = self.cores < len(chosen) < len(members) and len(chosen) % self.cores
            if member.optional and (is_crowded or leaves_a_core_idle):
                chosen.remove(member)
        return chosen
