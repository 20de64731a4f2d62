"""A report's tables, for the terminal, the page and a notebook alike."""

from typing import Any

from rich.table import Table

from stoicgen.display.cells import clock, loss, loss_scale, network, setting_text
from stoicgen.display.leaderboard import plain_table
from stoicgen.display.ranking import ranking
from stoicgen.display.terminal import printable
from stoicgen.report.run import RunReport
from stoicgen.report.summary import loss_unit, summary
from stoicgen.report.writing_tables import ablation_tables, samples_table
from stoicgen.store.manifest import CONSENSUS, CharacterManifest, Manifest, TranslationManifest

MOST_NAMES, MOST_SHAPED = 8, 4
WIDTH = 80  # characters; about what the page holds too
MEANINGS = {
    "characters": "bits/char: the loss, or how surprising the text was; lower is better.",
    "translation": "loss (nats/token) and perplexity: lower is better. BLEU (0 to 100): higher is better.",
}


def sections(run: RunReport, width: int = WIDTH) -> list[Table | str]:
    samples = [
        table for member in run.manifest.best_first[:1] if (table := samples_table(run.manifest, member, most=6))
    ]
    return [*overview(run, width), *samples, *ablation_tables(run), shapes(run.manifest, width)]


def overview(run: RunReport, width: int = WIDTH) -> list[Table | str]:
    ranked = [_ranking(run.manifest)] if run.manifest.usable_members else []
    return [_facts(run), printable(summary(run)), *ranked, _members(run), *_settings(run, width)]


def comparison(runs: list[RunReport]) -> list[Table]:
    if len(runs) < 2:
        return []
    has_bleu = any(isinstance(run.manifest, TranslationManifest) for run in runs)
    figures = ("members", "parameters", "table", "time", "loss", *["BLEU"] * has_bleu)
    table = plain_table("run", "data", right=figures, title="Comparison")
    for run in runs:
        manifest = run.manifest
        scores = manifest.bleu if isinstance(manifest, TranslationManifest) else {}
        table.add_row(
            printable(run.name),
            printable(manifest.corpus),
            str(len(manifest.active_members)),
            *_parameters(manifest, [member.spec for member in manifest.active_members]),
            clock(sum(member.standing.seconds for member in manifest.members)),
            loss(manifest, manifest.bits),
            *[f"{scores.get(CONSENSUS, max(scores.values())):.1f}" if scores else "-"] * has_bleu,
        )
    units = " or ".join(sorted({loss_unit(run.manifest) for run in runs}))
    notes = [f"loss: on held-out data, in {units}; lower is better.", *["BLEU: higher is better."] * has_bleu]
    if len({run.manifest.corpus_checksum for run in runs}) > 1:
        notes.append("These runs learned from different data, so their held-out figures don't compare.")
    table.caption = " ".join(notes)
    return [table]


def shapes(manifest: Manifest[Any], width: int = WIDTH) -> Table:
    members = sorted(manifest.members, key=lambda member: -member.mixture_weight)[:MOST_SHAPED]
    while len(members) > 1 and sum(max(len(member.name), 8) + 2 for member in members) > width - 24:
        members.pop()
    found = [manifest.shapes(member.spec) for member in members]
    table = plain_table("weight", right=tuple(member.name for member in members), title="Layer shapes")
    if len(members) < len(manifest.members):
        table.caption = f"of the {len(members)} with most weight; --json has all"
    for name in sorted({name for each in found for name in each}, key=_reading_order):
        table.add_row(name, *("x".join(map(str, each.get(name, "-"))) for each in found))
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


def _ranking(manifest: Manifest[Any]) -> Table:
    table = ranking(manifest)
    by_work = " A work's column has the same, for that work." if len(getattr(manifest, "works", ())) > 1 else ""
    table.caption = f"{MEANINGS[manifest.task]}{by_work} weight: its share of the mixture."
    return table


def _members(run: RunReport) -> Table:
    manifest, has_tables = run.manifest, run.manifest.task == "characters"
    figures = ("parameters", *["table"] * has_tables, "time", "adds")
    table = plain_table("member", "network", "status", right=figures, title="Members")
    for member in run.members:
        gain = run.gains.get(member.name)
        table.add_row(
            member.name,
            network(member.spec),
            f"{member.standing.progress:.0%} done" if member.status == "unfinished" else member.status,
            *_parameters(manifest, [member.spec])[: 1 + has_tables],
            clock(member.standing.seconds),
            "-" if gain is None else f"{max(0, gain) * loss_scale(manifest):.4f}",
        )
    notes = [
        "table: the parameters of the hashed context table, counted apart. "
        * has_tables
        + f"time: of training, in minutes:seconds. adds: the {loss_unit(manifest)} that the mixture loses without it;"
        " higher is better.",
        *(f"{member.name}: {member.problem}" for member in manifest.members if member.problem),
    ]
    table.caption = printable("\n".join(notes))
    return table


def _parameters(manifest: Manifest[Any], specs: list[Any]) -> tuple[str, str]:
    """The networks' own, and their context tables'."""
    tables = sum(map(manifest.table_parameters, specs))
    return f"{sum(map(manifest.parameters, specs)) - tables:,}", f"{tables:,}"


def _settings(run: RunReport, width: int) -> list[Table]:
    """In as many tables as the width calls for."""
    members, unit = run.members, loss_unit(run.manifest)
    groups: list[dict[str, list[str]]] = []
    room = 0
    for key in run.varied_settings:
        values = [printable(setting_text(getattr(member.spec, key))) for member in members]
        needed = max(map(len, [key, *values])) + 2
        if needed > room:
            groups.append({})
            room = width - max(len("member"), *(len(member.name) for member in members)) - len(unit) - 2
        groups[-1][key] = values
        room -= needed
    tables: list[Table] = []
    for group in groups:
        table = plain_table("member", right=(*group, unit), title="Settings that differ" + ", continued" * bool(tables))
        for member, *values in zip(members, *group.values(), strict=True):
            table.add_row(member.name, *values, loss(run.manifest, member.bits if member.is_usable else None))
        tables.append(table)
    return tables


def _reading_order(weight: str) -> tuple[int, str]:
    """Embeddings first, and the head last."""
    stages = ("encoder", "layer", "decoder", "query", "key", "value", "context.", "output", "head")
    return next((index for index, stage in enumerate(stages) if weight.startswith(stage)), -1), weight


def _listed(names: list[str]) -> str:
    return ", ".join(names[:MOST_NAMES]) + (f" and {len(names) - MOST_NAMES:,} more" if names[MOST_NAMES:] else "")
