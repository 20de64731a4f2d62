"""How a run's members compare."""

from typing import TYPE_CHECKING, Any

from rich.table import Table

from stoicgen.display.cells import loss, loss_name, network, perplexity
from stoicgen.display.leaderboard import plain_table
from stoicgen.display.terminal import printable
from stoicgen.store.manifest import CONSENSUS, CharacterManifest, Manifest, MemberRecord, TranslationManifest

if TYPE_CHECKING:
    from stoicgen.translation.results import TranslationEvaluation

MOST_WORKS = 4


def ranking(manifest: Manifest[Any]) -> Table:
    members = manifest.best_first
    details = _details(manifest, members[0])
    labels = ("member", "network")[: 1 if len(details) > 2 else 2]  # so that it fits in 80 columns
    table = plain_table(*labels, right=(loss_name(manifest), *details, "weight"), title="Ranking, on held-out data")
    if len(manifest.active_members) > 1:
        together = _details(manifest, None).values()
        table.add_row(
            *(CONSENSUS, "all, mixed")[: len(labels)], loss(manifest, manifest.bits), *together, style="bold green"
        )
    for member in members:
        weight = "stopped" if member.status == "stopped" else f"{member.mixture_weight:.0%}"
        own = _details(manifest, member).values()
        table.add_row(*(member.name, network(member.spec))[: len(labels)], loss(manifest, member.bits), *own, weight)
    left_out = (f"{each.name}: {each.problem}" for each in manifest.members if each.problem)
    table.caption = printable("\n".join(left_out)) or None
    return table


def _details(manifest: Manifest[Any], member: MemberRecord[Any] | None) -> dict[str, str]:
    """By heading, of a member or of the mixture."""
    if isinstance(manifest, TranslationManifest):
        bleu = manifest.bleu.get(member.name if member else CONSENSUS)
        return {"perplexity": perplexity((member or manifest).bits), "BLEU": "-" if bleu is None else f"{bleu:.1f}"}
    assert isinstance(manifest, CharacterManifest)
    if member is None or len(manifest.works) == 1:
        return {}
    largest = sorted(manifest.works, key=lambda work: -work.characters)[:MOST_WORKS]
    return {work.name: loss(manifest, member.bits_by_work.get(work.name)) for work in largest}


def marks_table(result: "TranslationEvaluation") -> Table:
    table = plain_table("member", right=("BLEU", "lower-cased", "chrF", "perplexity"))
    for name, marks in (({CONSENSUS: result} if len(result.members) > 1 else {}) | result.members).items():
        figures = (marks.bleu, marks.bleu_lowercase, marks.chrf, marks.perplexity)
        table.add_row(name, *(f"{each:.2f}" for each in figures), style="bold green" if name == CONSENSUS else "")
    return table
