"""A report's findings, in sentences."""

import math
from typing import Any

from stoicgen.display.cells import loss, loss_scale, setting_text
from stoicgen.generation.results import Generation
from stoicgen.report.run import RunReport
from stoicgen.store.manifest import CONSENSUS, Manifest, MemberRecord, TranslationManifest

MOST_DIFFERENCES = 4
NOTABLY_MORE = 1.25  # times as much data read


def loss_unit(manifest: Manifest[Any]) -> str:
    return "bits/char" if manifest.task == "characters" else "nats/token"


def summary(run: RunReport) -> str:
    """Which member is best, and why."""
    manifest, unit = run.manifest, loss_unit(run.manifest)
    if not manifest.usable_members:
        return "No member has a result yet."
    best, *others = manifest.best_first
    figure = f"{loss(manifest, best.bits)} {unit}"
    if not others:
        return f"{best.name} is the only trained member. Its loss on held-out data is {figure}; lower is better."
    second, lead = others[0], (others[0].bits or 0) - (best.bits or 0)
    against = f"{figure} against {loss(manifest, second.bits)} for {second.name}"
    sentences = [f"{best.name} is best: it predicts held-out data with the lowest loss, {against}."]
    if run.margin is not None and lead <= run.margin:
        sentences.append(f"That lead is within chance (±{run.margin * loss_scale(manifest):.3f}).")
    sentences += _differences(run, best, second)
    if isinstance(manifest, TranslationManifest):
        scores = {name: bleu for name, bleu in manifest.bleu.items() if name != CONSENSUS}
        if best.name in scores and max(scores.values()) > scores[best.name]:
            sentences.append(f"By BLEU, {max(scores, key=scores.__getitem__)} leads.")
    if len(manifest.active_members) > 1 and manifest.bits is not None:
        sentences.append(f"Mixed, the members reach {loss(manifest, manifest.bits)}.")
    return " ".join(sentences)


def standings_summary(run: RunReport, generation: Generation) -> str:
    """How far the standings can be trusted, and how they bear on the ranking."""
    first, *rest = generation.standings
    sentences = [f"Over {len(generation.rounds)} rounds. More wins and a higher mean score (0 to 1) are better."]
    if rest:
        # Between equals, a lead in wins has a standard error of the root of their sum.
        is_clear = first.wins - rest[0].wins > 2 * math.sqrt(first.wins + rest[0].wins)
        sentences.append(f"Between the first two, the difference is {'beyond' if is_clear else 'within'} chance.")
        leader = next(each.member for each in generation.standings if each.member != CONSENSUS)
        if leader != (best := run.manifest.best_first[0].name):
            sentences.append(
                f"{leader} stands above {best} here, but a win only says whose text the jury preferred."
                " To compare members, trust the ranking, which rests on every held-out character."
            )
    return " ".join(sentences)


def _differences(run: RunReport, best: MemberRecord[Any], second: MemberRecord[Any]) -> list[str]:
    values = {key: (getattr(best.spec, key), getattr(second.spec, key)) for key in run.varied_settings}
    chosen = [
        f"{key} {setting_text(own)} (not {setting_text(other)})"
        for key, (own, other) in values.items()
        if own != other and run.is_chosen(key)
    ]
    more = " and more" * (len(chosen) > MOST_DIFFERENCES)
    facts = [f"has {', '.join(chosen[:MOST_DIFFERENCES])}{more}"] if chosen else []
    if best.standing.symbols > NOTABLY_MORE * second.standing.symbols > 0:
        facts.append(f"has read {best.standing.symbols / second.standing.symbols:.1f} times as much")
    return [f"Compared with {second.name}, it {', and '.join(facts)}."] if facts else []
