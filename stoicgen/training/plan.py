"""Which members train, with what settings, and for how long."""

from dataclasses import dataclass

from stoicgen import limits
from stoicgen.errors import GridError
from stoicgen.machine import free_memory
from stoicgen.store.manifest import Manifest, MemberRecord, Standing
from stoicgen.store.specs import Budget
from stoicgen.training.dataset import Dataset
from stoicgen.training.grid import GridMember
from stoicgen.training.sizing import fit_spec, parameters, seconds_per_character, step_bytes

LEAST_SECONDS = 70  # a member; below it, fewer members for longer make the better ensemble
WORKER_BYTES = 700_000_000  # TensorFlow's own


@dataclass(frozen=True)
class Plan:
    budget: Budget
    dataset: Dataset
    cores: int

    def records(self, members: list[GridMember], manifest: Manifest, source: str) -> list[MemberRecord]:
        """A fresh record for each member that the budget has room for. Raises the grid's remaining mistakes."""
        records = []
        chosen = self._affordable(members)
        for member in chosen:
            works = member.settings.get("works")
            for work in works or ():
                if work not in self.dataset.work_names:
                    known = ", ".join(self.dataset.work_names[:20])
                    raise GridError(f'{source}: {member.key}.works has "{work}"; the corpus has {known}')
            spec = fit_spec(
                member.settings,
                self.dataset,
                self._allowance(len(chosen)),
                manifest.habits,
                tuning=manifest.origin is not None,
            )
            symbols = len(self.dataset.alphabet)
            if (size := parameters(spec, symbols)) > limits.MEMBER_PARAMETERS:
                raise GridError(
                    f"{source}: {member.key} has {size:,} parameters, and the limit is {limits.MEMBER_PARAMETERS:,}; "
                    "lower its units, layers or buckets"
                )
            if (needed := step_bytes(spec, symbols)) > free_memory():
                raise GridError(
                    f"{source}: {member.key} needs about {needed / 1e9:.0f} GB of memory, more than is free; "
                    "lower its batch, window or units"
                )
            standing = Standing(budget=self.budget)
            records.append(MemberRecord(name=member.name, requested=member.settings, spec=spec, standing=standing))
        return records

    def owed(self, members: list[MemberRecord]) -> dict[str, float]:
        """Seconds of work left to each member that has any, with its standing moved to this budget."""
        allowance = self._allowance(len(members))
        owed = {}
        for member in members:
            standing = member.standing
            characters = self.budget.amount * self.dataset.characters(member.spec.works)
            is_no_more = standing.budget.unit == self.budget.unit and standing.budget.amount >= self.budget.amount
            if member.status == "diverged" or (member.status == "converged" and allowance):
                continue
            if standing.budget != self.budget:
                progress = standing.seconds / allowance if allowance else standing.characters / characters
                if member.status in ("finished", "converged") and (is_no_more or progress >= 1):
                    continue
                standing.budget, standing.progress = self.budget, min(progress, 0.999)
            elif member.status == "finished":
                continue
            member.status, member.problem = "unfinished", None
            whole = allowance or characters * seconds_per_character(member.spec, len(self.dataset.alphabet))
            owed[member.name] = whole * max(0.001, 1 - standing.progress)
        return owed

    def workers(self, members: list[MemberRecord]) -> int:
        """One a core, as far as there are members and memory."""
        largest = max(step_bytes(member.spec, len(self.dataset.alphabet)) for member in members)
        each = WORKER_BYTES + largest + 4 * self.dataset.characters()
        return max(1, min(self.cores, len(members), free_memory() // each))

    def _allowance(self, members: int) -> float | None:
        """Seconds of one core for each member."""
        return 60 * self.budget.amount * min(self.cores, members) / members if self.budget.unit == "minutes" else None

    def _affordable(self, members: list[GridMember]) -> list[GridMember]:
        chosen = list(members)
        for member in reversed(members):
            allowance = self._allowance(len(chosen))
            is_crowded = allowance is not None and len(chosen) > self.cores and allowance < LEAST_SECONDS
            leaves_a_core_idle = self.cores < len(chosen) < len(members) and len(chosen) % self.cores
            if member.optional and (is_crowded or leaves_a_core_idle):
                chosen.remove(member)
        return chosen
