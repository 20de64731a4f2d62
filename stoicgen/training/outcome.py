"""Telling the user how a session ended, and what would take the run further."""

from typing import Any

from stoicgen.errors import TrainingError
from stoicgen.store.folder import Folder
from stoicgen.store.manifest import MemberRecord
from stoicgen.training.callbacks import Watcher
from stoicgen.training.schedule.budget import has_reached_most_epochs
from stoicgen.training.task import Task


def explain(folder: Folder[Any], trained: list[MemberRecord[Any]], task: Task[Any, Any], watcher: Watcher) -> None:
    """`trained` are the members that had work left. Raises if it came to nothing."""
    manifest = folder.manifest
    if not manifest.usable_members or (trained and all(member.problem for member in trained)):
        problems = "; ".join([f"{member.name}: {member.problem}" for member in manifest.members if member.problem][:3])
        kept = f". {folder.path} keeps the best weights so far" if manifest.usable_members else ""
        raise TrainingError(f"no member could be trained: {problems}{kept}")
    done = [member for member in trained or manifest.members if member.status in ("finished", "converged")]
    capped = [
        member
        for member in done
        if member.standing.budget.seconds and has_reached_most_epochs(member, task.epoch_symbols(member.spec))
    ]
    if capped and len(capped) == len(done):
        is_given = all("most_epochs" in member.requested for member in capped)
        why = f"its members have read the text {max(each.spec.most_epochs for each in capped):g} times (most_epochs), "
        why += f"and {'a budget in epochs' if is_given else 'a larger budget'} continues it"
    elif done and all(member.status == "converged" for member in done):
        why = "its members were getting worse on held-out text, so more time would only memorise"
    else:
        why = "" if trained else "a larger budget continues it"
    if late := sum(member.status == "unfinished" for member in trained):
        watcher.note(f"time ran out before {late} member(s) could finish; the same command trains them")
    elif why:
        watcher.note(f"{folder.path} {'needed less than its time' if trained else 'is already finished'}; {why}")
    if trained and (manifest.bits or 0) > task.baseline_bits():
        unit = "character" if manifest.task == "characters" else "token"
        watcher.note(
            f"warning: the models have learned next to nothing: at {manifest.bits:.2f} bits a {unit}, they do worse "
            f"than guessing each {unit} from the one before ({task.baseline_bits():.2f}); "
            "give them more time or more text, or make them smaller"
        )
