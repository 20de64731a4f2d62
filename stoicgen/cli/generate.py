import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from stoicgen.cli import options, reading
from stoicgen.display.terminal import console, write_line, write_result
from stoicgen.errors import UsageError

if TYPE_CHECKING:
    from stoicgen.generation.results import Generation, Round

MOST_BOARDS = 50  # rounds; in a longer run, only the standings are shown unless asked


def generate(
    seed: Annotated[str, Option(metavar="TEXT", help="The opening text.")] = "",
    sentences: Annotated[int, Option("--sentences", "-n", metavar="N", min=1, help="Sentences, lines or items.")] = 5,
    models: options.Models = None,
    random_seed: Annotated[int | None, Option(metavar="N", help="Makes a run repeatable.")] = None,
    effort: Annotated[
        Literal["sample", "quick", "normal", "best"], Option(help="From one plain sample a member to a wide search.")
    ] = "normal",
    voice: Annotated[str | None, Option(metavar="V", help="In the bundled models: marcus, seneca, epictetus.")] = None,
    temperature: Annotated[float, Option(metavar="T", help="Lower is safer, higher is wilder.")] = 1.0,
    top_k: Annotated[int | None, Option(metavar="K", help="Choose among the K likeliest characters.")] = None,
    top_p: Annotated[float, Option(metavar="P", help="Choose among the likeliest that add up to P.")] = 1.0,
    members: options.Members = None,
    include: Annotated[list[str] | None, Option(metavar="WORD", help="Put this in each sentence. Repeatable.")] = None,
    exclude: Annotated[list[str] | None, Option(metavar="WORD", help="Never write this. Repeatable.")] = None,
    min_words: Annotated[int | None, Option(metavar="N", help="The fewest words in a sentence.")] = None,
    max_words: Annotated[int | None, Option(metavar="N", help="The most words in a sentence.")] = None,
    max_chars: Annotated[int | None, Option(metavar="N", help="The most characters in a sentence.")] = None,
    min_chars: Annotated[int | None, Option(metavar="N", help="The fewest characters in a sentence.")] = None,
    ends_with: Annotated[str | None, Option(metavar="TEXT", help="How each item or line must end.")] = None,
    separate: Annotated[bool, Option("--separate", help="Independent sentences, one a line.")] = False,
    guide: options.Guide = False,
    topic: Annotated[str | None, Option(metavar="TEXT", help="What to write about. Implies --guide.")] = None,
    guide_model: options.GuideModel = None,
    avoid: Annotated[list[Path] | None, Option(metavar="FILE", help="Repeat no sentence of this file.")] = None,
    invent: Annotated[bool, Option("--invent", help="Allow words that the corpus lacks.")] = False,
    weight: options.Weights = None,
    grammar: options.UseGrammar = False,
    grammar_server: options.GrammarServer = None,
    grammar_language: options.GrammarLanguage = "en-US",
    board: Annotated[
        bool | None,
        Option("--leaderboard/--quiet", help=f"Show every round, or none. Default: in runs of up to {MOST_BOARDS}."),
    ] = None,
    interactive: Annotated[bool, Option("--interactive", "-i", help="Choose each sentence yourself.")] = False,
    as_json: options.Json = False,
) -> None:
    """Let the members compete to write, a sentence a round."""
    from stoicgen.generation.results import Generation
    from stoicgen.generation.settings import Settings

    settings = Settings(
        effort=effort,
        temperature=temperature,
        top_k=top_k,
        top_p=top_p,
        voice=voice,
        invent=invent,
        include=options.split_commas(include),
        exclude=options.split_commas(exclude),
        min_words=min_words,
        max_words=max_words,
        max_chars=max_chars,
        min_chars=min_chars,
        ends_with=ends_with,
        separate=separate,
        guide=guide,
        topic=topic,
        guide_model=guide_model,
        avoid=[reading.read_text(path) for path in avoid or ()],
    )
    with options.open_ensemble(models, members, weight, grammar, grammar_server, grammar_language) as ensemble:
        if settings.is_guided:
            options.load_guide(ensemble, guide_model)
        if interactive:
            from stoicgen.cli.steering import steer

            if as_json:
                raise UsageError("--interactive prints the text that you chose, not JSON; leave out one of them")
            write_result(steer(ensemble, seed, sentences, random_seed, settings) + "\n")
            return
        rounds = ensemble.rounds(seed, sentences, random_seed=random_seed, settings=settings)
        shows_rounds = not as_json and (sentences <= MOST_BOARDS if board is None else board)
        # On one screen the boards already show each winner, and the whole text reads better at the end.
        streams = not as_json and not (shows_rounds and sys.stdout.isatty() and sys.stderr.isatty())
        generation = Generation([])
        try:
            _show(rounds, generation.rounds, shows_rounds, streams)
        finally:  # what was found before a list ran out, or before Ctrl-C, is still printed
            if generation.rounds:
                _close(generation, as_json, board is not False, streams)


def _close(generation: "Generation", as_json: bool, shows_standings: bool, has_streamed: bool) -> None:
    if as_json:
        options.write_json(generation.as_dict())
        return
    if has_streamed:
        write_result("\n")
    if shows_standings:
        from stoicgen.display.leaderboard import standings_board

        console().print("", standings_board(generation))
        voice_used = f"voice {generation.voice}; " if generation.voice else ""
        write_line(f"{voice_used}--random-seed {generation.random_seed} repeats this run")
    if not has_streamed:
        write_result(f"\n{generation.text}\n")


def _show(rounds: Iterable["Round"], shown: list["Round"], shows_rounds: bool, streams: bool) -> None:
    for round_ in rounds:
        shown.append(round_)
        if streams:
            write_result(round_.separator + round_.winner.text)
        if shows_rounds:
            from stoicgen.display.leaderboard import round_board

            console().print("", round_board(len(shown), round_))
