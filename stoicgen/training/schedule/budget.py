"""What a budget buys: which members train, at what size, and for how long."""

from typing import Any

from stoicgen import limits
from stoicgen.errors import GridError
from stoicgen.store.manifest import MemberRecord, TrainingState
from stoicgen.store.specs import Budget
from stoicgen.training.grid import GridMember
from stoicgen.training.schedule.halving import Rung, rungs
from stoicgen.training.task import Task

LEAST_SECONDS = 70  # a member; below it, fewer members for longer make the better ensemble


def plan_rungs(members: int, budget: Budget, cores: int, halving: bool) -> list[Rung]:
    return rungs(members, cores, budget.seconds) if halving else [Rung(members, 1)]


def allowance(members: int, budget: Budget, cores: int, halving: bool) -> float | None:
    """Seconds of one core for each member that goes all the way; with a budget in epochs, None."""
    turns = start = 0.0
    for rung in plan_rungs(members, budget, cores, halving):
        turns, start = turns + max(1, rung.members / cores) * (rung.until - start), rung.until
    return budget.seconds and budget.seconds / turns


def plan_members(
    task: Task[Any, Any], budget: Budget, cores: int, halving: bool, memory: int
) -> list[MemberRecord[Any]]:
    """A fresh record for each member that the budget has room for. Raises the grid's remaining mistakes."""
    chosen = list(task.members)
    for member in reversed(task.members):
        seconds = allowance(len(chosen), budget, cores, halving)
        is_crowded = seconds is not None and len(chosen) > cores and seconds < LEAST_SECONDS
        leaves_a_core_idle = cores < len(chosen) < len(task.members) and len(chosen) % cores
        if member.optional and (is_crowded or leaves_a_core_idle):
            chosen.remove(member)
    seconds = allowance(len(chosen), budget, cores, halving)
    return [_record(task, member, budget, seconds, memory) for member in chosen]


def move_to_budget(member: MemberRecord[Any], budget: Budget, seconds: float | None, epoch_symbols: int) -> bool:
    """Place the member on the schedule that this budget gives it, with these seconds. False if it has no work left."""
    state, spec = member.standing, member.spec
    epochs = state.symbols / epoch_symbols
    is_capped = seconds is not None and has_reached_most_epochs(member, epoch_symbols)
    is_done = member.status in ("finished", "converged")
    if member.status == "diverged" or (member.status == "converged" and seconds and not is_capped):
        return False
    if state.budget == budget:
        return not is_done
    progress = state.seconds / seconds if seconds else epochs / budget.amount
    is_same_unit = state.budget.unit == budget.unit
    if is_done and (progress >= 1 or (is_same_unit and state.budget.amount >= budget.amount)):
        return False
    if is_capped and "most_epochs" in member.requested and is_done:
        return False
    if is_capped and "most_epochs" not in member.requested:  # a fitted cap grows with the budget
        growth = budget.amount / state.budget.amount if is_same_unit else 1 / max(progress, 0.5)
        spec.most_epochs = round(epochs * max(1, growth), 2)
    state.budget, state.progress = budget, min(progress, 0.999)
    return True


def has_reached_most_epochs(member: MemberRecord[Any], epoch_symbols: int) -> bool:
    return bool(member.standing.symbols >= 0.98 * member.spec.most_epochs * epoch_symbols)  # steps round it


def _record(
    task: Task[Any, Any], member: GridMember, budget: Budget, seconds: float | None, memory: int
) -> MemberRecord[Any]:
    spec, where = task.fit(member, seconds), f"{task.source}: {member.key}"
    size, table = task.manifest.parameters(spec), task.manifest.table_parameters(spec)
    if size > limits.MEMBER_PARAMETERS:
        more = f" and {table:,} in its context table" if table else ""
        raise GridError(
            f"{where} has {size - table:,} parameters{more}, and the limit is {limits.MEMBER_PARAMETERS:,} in all; "
            f"lower its {'buckets' if table > size / 2 else 'units, layers'} or embedding"
        )
    if (needed := task.worker_bytes(spec)) > memory:
        raise GridError(
            f"{where} needs about {needed / 1e9:.1f} GB of memory, and a worker has at most {memory / 1e9:.1f} GB; "
            "lower its batch or units"
        )
    record: Any = MemberRecord.__class_getitem__(type(spec))
    found: MemberRecord[Any] = record(
        name=member.name, requested=member.settings, spec=spec, standing=TrainingState(budget=budget)
    )
    return found
