"""A report's tables, for the terminal and for the page alike."""

from typing import Any

from rich.table import Table

from stoicgen.display.cells import clock, loss, loss_name, loss_scale, network, setting_text
from stoicgen.display.leaderboard import plain_table
from stoicgen.display.ranking import ranking
from stoicgen.display.terminal import printable
from stoicgen.report.report import RunReport
from stoicgen.store.manifest import CONSENSUS, CharacterManifest, Manifest, TranslationManifest

MOST_NAMES, MOST_SETTINGS, MOST_SHAPED = 8, 5, 4


def sections(run: RunReport) -> list[Table]:
    manifest = run.folder.manifest
    tables = [_facts(run), *([ranking(manifest)] if manifest.usable_members else []), _members(run)]
    return [*tables, *([_settings(run)] if run.varied_settings else []), _shapes(manifest)]


def comparison(runs: list[RunReport]) -> Table:
    table = plain_table("run", "data", right=("members", "parameters", "time", "held out", "BLEU"), title="Comparison")
    for run in runs:
        manifest = run.folder.manifest
        scores = manifest.bleu if isinstance(manifest, TranslationManifest) else {}
        table.add_row(
            printable(run.name),
            printable(manifest.corpus),
            str(len(manifest.team)),
            f"{sum(manifest.parameters(member.spec) for member in manifest.team):,}",
            clock(sum(member.standing.seconds for member in manifest.members)),
            loss(manifest, manifest.bits),
            f"{scores.get(CONSENSUS, max(scores.values())):.1f}" if scores else "-",
        )
    if len({run.folder.manifest.corpus_checksum for run in runs}) > 1:
        table.caption = "These runs learned from different data, so their held-out figures don't compare."
    return table


def _facts(run: RunReport) -> Table:
    manifest = run.folder.manifest
    if isinstance(manifest, CharacterManifest):
        size = sum(work.characters for work in manifest.works)
        facts = {
            "corpus": f"{manifest.corpus}: {size:,} characters of {manifest.kind}",
            "works": _listed([work.name for work in manifest.works]),
            "voices": _listed(manifest.voices),
            "alphabet": f"{len(manifest.alphabet):,} symbols",
            "start": "fine-tuned" if manifest.origin else "from scratch",
        }
    else:
        facts = {
            "pairs": f"{manifest.corpus}: {manifest.training_pairs:,} to train on",
            "held out": f"{manifest.validation_pairs:,} pairs",
            manifest.tokens.unit: f"{manifest.source_vocabulary:,} source and {manifest.target_vocabulary:,} target",
            "beam": str(manifest.beam),
        }
    table = plain_table("", "", title=printable(run.name))
    table.show_header = False
    for label, fact in facts.items():
        if fact:
            table.add_row(label, printable(fact))
    return table


def _members(run: RunReport) -> Table:
    manifest = run.folder.manifest
    table = plain_table("member", "network", "status", right=("parameters", "time", "adds"), title="Members")
    table.caption = f"adds: how much worse the mixture's {loss_name(manifest)} is without it"
    for member in manifest.members:
        gain = run.gains.get(member.name)
        table.add_row(
            member.name,
            network(member.spec),
            f"unfinished, {member.standing.progress:.0%}" if member.status == "unfinished" else member.status,
            f"{manifest.parameters(member.spec):,}",
            clock(member.standing.seconds),
            "-" if gain is None else f"{max(0, gain) * loss_scale(manifest):.4f}",
        )
    return table


def _settings(run: RunReport) -> Table:
    manifest, shown = run.folder.manifest, run.varied_settings[:MOST_SETTINGS]
    table = plain_table("member", right=(*shown, loss_name(manifest)), title="Settings that differ")
    for member in manifest.best_first:
        values = (printable(setting_text(getattr(member.spec, key))) for key in shown)
        table.add_row(member.name, *values, loss(manifest, member.bits))
    return table


def _shapes(manifest: Manifest[Any]) -> Table:
    members = sorted(manifest.members, key=lambda member: -member.mixture_weight)[:MOST_SHAPED]
    shapes = [manifest.shapes(member.spec) for member in members]
    table = plain_table("weight", right=tuple(member.name for member in members), title="Layer shapes")
    if len(members) < len(manifest.members):
        table.caption = f"of the {MOST_SHAPED} with most weight; --json has all"
    for name in sorted({name for each in shapes for name in each}, key=_reading_order):
        table.add_row(name, *("x".join(map(str, each.get(name, "-"))) for each in shapes))
    return table


def _reading_order(weight: str) -> tuple[int, str]:
    """Embeddings first, and the head last."""
    stages = ("encoder", "layer", "decoder", "query", "key", "value", "context.", "output", "head")
    return next((index for index, stage in enumerate(stages) if weight.startswith(stage)), -1), weight


def _listed(names: list[str]) -> str:
    return ", ".join(names[:MOST_NAMES]) + (f" and {len(names) - MOST_NAMES:,} more" if names[MOST_NAMES:] else "")
