from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

from stoicgen.cli import options, reading
from stoicgen.display.terminal import console


def score(
    file: Annotated[Path, Argument(metavar="[FILE]", help="One sentence a line; - is standard input.")] = Path("-"),
    models: options.Models = None,
    members: options.Members = None,
    weight: options.Weights = None,
    grammar: options.UseGrammar = False,
    grammar_server: options.GrammarServer = None,
    grammar_language: options.GrammarLanguage = "en-US",
    guide: options.Guide = False,
    guide_model: options.GuideModel = None,
    encoding: reading.Encoding = None,
    column: reading.Column = None,
    as_json: options.Json = False,
) -> None:
    """Score sentences as the contest would, and point at their faults."""
    with options.open_ensemble(models, members, weight, grammar, grammar_server, grammar_language) as ensemble:
        lines = reading.read_text(file, encoding, column).split("\n")
        if guide or guide_model:
            options.load_guide(ensemble, guide_model)
        scores = ensemble.score((line for line in lines if line.strip()), guide, guide_model)
    if as_json:
        options.write_json([asdict(each) for each in scores])
        return
    from stoicgen.display.scores import explained, legend

    for each in scores:
        console(stderr=False).print(explained(each))
    console().print(legend({name: ensemble.jury.weight(name) for name in (scores[0].parts if scores else ())}))
