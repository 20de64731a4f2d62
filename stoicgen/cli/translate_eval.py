from dataclasses import asdict
from typing import Annotated

from typer import Option

from stoicgen.cli import options, pair_options, reading
from stoicgen.display.terminal import console, write_line, write_result


def evaluate(
    pairs: pair_options.PairsFile = None,
    source: pair_options.Source = None,
    target: pair_options.Target = None,
    models: pair_options.Models = None,
    beam: pair_options.Beam = None,
    members: options.Members = None,
    show: Annotated[int, Option(metavar="N", min=0, help="List the first N with their translations.")] = 0,
    reverse: pair_options.Reverse = False,
    max_pairs: pair_options.MaxPairs = None,
    max_words: pair_options.MaxWords = None,
    columns: pair_options.Columns = None,
    encoding: reading.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Measure BLEU, chrF and perplexity on pairs that the models have not seen."""
    test = pair_options.read_pairs((pairs, source, target), columns, encoding, reverse, (max_pairs, max_words))
    translator = pair_options.open_translator(models, members)
    figures = asdict(result := translator.evaluate(test, beam=beam))
    shown = [
        {"source": row[0], "reference": row[1], "translation": text}
        for row, text in zip(test.rows[:show], figures.pop("translations"), strict=False)
    ]
    if as_json:
        options.write_json(figures | ({"examples": shown} if show else {}))
        return
    from stoicgen.display.ranking import marks_table

    for example in shown:
        write_result("".join(f"{label:13}{text}\n" for label, text in example.items()) + "\n")
    console(stderr=False).print(marks_table(result))
    write_line(f"{len(test):,} pairs; sacreBLEU {result.signature}")
    if translator.manifest.tokens.unit == "words":
        write_line("these models write in lower case, so the lower-cased BLEU is the one to compare")
