from pathlib import Path

import numpy as np
import pytest
from conftest import pattern_text
from runs import FAKE_WORKER

from stoicgen import Corpus, Ensemble, Grid, Trainer
from stoicgen.errors import CorpusError, GridError
from stoicgen.training.backends import process
from stoicgen.training.characters.base_model import members_to_tune


@pytest.fixture(autouse=True)
def fake_workers(monkeypatch):
    monkeypatch.setattr(process, "COMMAND", FAKE_WORKER)


def aliases(first, later):
    """Each line stands for nine of the one before."""
    lines = [f"  a{n}: &a{n} " + later.format(", ".join([f"*a{n - 1}"] * 9)) for n in range(1, 12)]
    return "\n".join(["defaults:", f"  a0: &a0 {first}", *lines])


def grid(text):
    Path("grid.yaml").write_text(text)
    return Grid.read("grid.yaml")


def test_lists_multiply_out_over_defaults():
    found = grid("epochs: 2\ndefaults: {units: 8, learning_rate: 1e-3}\nmembers:\n"
                 "- {cell: [GRU, lstm], layers: [1, 2]}\n- {name: mine, units: 9, works: [a, b]}")  # fmt: skip
    assert [each.name for each in found.members] == [
        "gru-layers1",
        "gru-layers2",
        "lstm-layers1",
        "lstm-layers2",
        "mine",
    ]
    assert found.members[1].settings == {"units": 8, "learning_rate": 0.001, "cell": "gru", "layers": 2}
    assert found.members[4].settings == {"units": 9, "learning_rate": 0.001, "works": ["a", "b"]}
    assert str(found.budget) == "2 epochs"


def test_aliases_and_merges_are_welcome_in_moderation():
    found = grid("members:\n- &small {units: 8, cell: gru}\n- {<<: *small, cell: rnn}")
    assert [each.settings for each in found.members] == [{"units": 8, "cell": "gru"}, {"units": 8, "cell": "rnn"}]


def test_an_accent_saved_apart_from_its_letter_is_the_same_name():
    (member,) = Grid.from_dict({"members": [{"name": "cafe\u0301", "works": ["cafe\u0301"]}]}).members
    assert (member.name, member.settings["works"]) == ("café", ["café"])


def test_numpy_values_ranges_and_tuples_are_plain_ones():
    given = {"epochs": np.int64(2), "members": ({"units": 2 ** np.arange(3, 5), "layers": range(1, 3)},)}
    assert Grid.from_dict(given) == Grid.from_dict({"epochs": 2, "members": [{"units": [8, 16], "layers": [1, 2]}]})


def test_a_trainer_takes_a_path_or_a_built_in_name_for_its_grid():
    corpus = Corpus.from_text(pattern_text())
    Path("mine.yaml").write_text("{epochs: 0.1, members: [{name: mine, units: 8}]}")
    assert Trainer(corpus, Path("mine.yaml")).train().members == ["mine"]
    manifest = Trainer(corpus, "textbook", epochs=0.1).train().manifest
    assert [member.spec.cell for member in manifest.members] == ["rnn", "gru", "lstm"]
    assert (manifest.origin, {manifest.table_parameters(member.spec) for member in manifest.members}) == (None, {0})


def test_built_in_grids():
    default, classic = Grid.read().members, Grid.read("classic").members
    assert len(default) >= 4
    assert {each.settings["cell"] for each in default} == {"gru", "lstm"}
    assert [(each.settings["cell"], len(each.settings["works"])) for each in classic] == [
        (cell, works) for cell in ("gru", "lstm") for works in (1, 2)
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("members: [{}, {}, {cell: lsmt}]", 'members[2].cell is "lsmt"; expected "rnn", "gru" or "lstm"'),
        ("defaults: {unit: 3}", 'defaults.unit is not a setting; did you mean "units"?'),
        ("members: [{dropout: [0.1, 2]}]", "members[0].dropout is 2; expected less than 1"),
        ("members: [{name: ../up}]", "members[0].name"),
        ("members: [{name: consensus}]", "reserved"),
        ("members: [{units: []}]", "empty list"),
        ("minutes: 1\nepochs: 1", "both"),
        ("minutes: 1\nminutes: 2", 'line 2: "minutes" is given twice'),
        ("members:\n\t- {}", "line 2"),
        ("", "expected keys"),
        pytest.param(aliases("[x, y]", "[{}]"), "over 200,000 values", id="aliases"),
        pytest.param(aliases("{units: 8}", "{{<<: [{}]}}"), "a0 is not a setting", id="merges"),
        ("members: &all [{works: *all}]", "over 200,000 values"),
        (f"defaults: {{units: {list(range(1, 41))}, batch: {list(range(1, 41))}}}", "1,600 members"),
        ("members: [{units: 9000}]", "members[0] has 3"),
        ("members: [{works: [essays]}]", 'members[0].works has "essays"'),
    ],
)
def test_mistakes_are_reported_by_key_before_training(text, message):
    with pytest.raises(GridError) as error:
        Trainer(Corpus.from_text(pattern_text()), grid(text)).train()
    assert str(error.value).startswith("grid.yaml: ")
    assert message in str(error.value)
    assert not Path("models").exists()


def test_too_little_text_says_how_much_is_needed():
    with pytest.raises(CorpusError, match="at least 2,000"):
        Trainer(Corpus.from_text(pattern_text(6)))


def test_a_grid_of_defaults_alone_tunes_every_member_though_one_is_named_lstm(pattern_run):
    base = Ensemble.load(pattern_run).manifest.members
    for fields, names in [
        ({"defaults": {"dropout": 0.1}}, ["gru", "lstm"]),
        ({"members": [{"name": "lstm"}]}, ["lstm"]),
    ]:
        assert [member.name for member in members_to_tune(base, Grid.from_dict(fields))] == names
