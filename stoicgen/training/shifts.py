"""Sharing members' work out among workers, so that all of them end together."""

from dataclasses import dataclass

LEAST_SHIFT = 8  # seconds; a shorter one would go on compiling


@dataclass(frozen=True)
class Shift:
    """A stretch of one member's training."""

    name: str
    seconds: float  # as planned
    start: float  # progress along its schedule
    until: float


def share_out(shifts: list[Shift], workers: int, may_split: bool) -> list[list[Shift]]:
    """Each worker's shifts, in order. Where members don't divide evenly, one starts on a worker and ends on another."""
    ordered = sorted(shifts, key=lambda shift: -shift.seconds)
    queues: list[list[Shift]] = [[] for _ in range(workers)]
    for shift in ordered:
        min(queues, key=total_seconds).append(shift)
    even = max(total_seconds(shifts) / workers, ordered[0].seconds)
    if not may_split or max(map(total_seconds, queues)) < even + LEAST_SHIFT:
        return queues
    queues = [[]]
    for shift in ordered:
        room = even - total_seconds(queues[-1])
        if shift.seconds < room + 1e-6 or len(queues) == workers:
            queues[-1].append(shift)
        elif room < 1e-6:
            queues.append([shift])
        else:
            middle = shift.until - (shift.until - shift.start) * room / shift.seconds
            queues[-1].append(Shift(shift.name, room, middle, shift.until))
            queues.append([Shift(shift.name, shift.seconds - room, shift.start, middle)])
    return queues + [[] for _ in range(workers - len(queues))]


def total_seconds(shifts: list[Shift]) -> float:
    return sum(shift.seconds for shift in shifts)
