import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import STOICGEN, assert_refused, run


def test_generate_keeps_the_text_and_the_leaderboard_apart():
    arguments = ["generate", "--seed", "[red]From[/red]", "-n", 2, "--random-seed", 7]
    shown = run(*arguments, env={"COLUMNS": "40", "NO_COLOR": "1"})
    result = json.loads(run(*arguments, "--json").stdout)
    assert shown.stdout == result["text"] + "\n"
    assert all(part in shown.stderr for part in ("bundled", "Round 2", "[red]From", "fluency", "mean score"))
    assert "\x1b" not in shown.stderr
    first = result["rounds"][0]
    assert first["winner"] in first["candidates"]
    assert set(first["winner"]) == {"text", "member", "score", "parts"}
    assert first["winner"]["text"].startswith("[red]From[/red]")


def test_control_characters_never_reach_the_terminal():
    result = run("generate", "--seed", "\x1b]0;title\x07\x9b2J So", "-n", 1)
    assert result.stdout.startswith("␛]0;title␇")
    assert not set("\x1b\x07\x9b") & set(result.stdout + result.stderr + run("read", "\x1b[2J").stderr)


def test_a_console_that_cannot_encode_the_text_does_not_crash():
    result = run("generate", "--seed", "☃ So", "-n", 1, env={"PYTHONIOENCODING": "ascii"})
    assert (result.returncode, result.stdout[:4]) == (0, "? So")


def test_a_closed_pipe_ends_quietly():
    command = [*STOICGEN, "generate", "-n", "999", "--effort", "sample", "--models", "bundled"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        process.stdout.close()
        assert process.stderr.read() == b""


def test_score_explains_and_keeps_the_order():
    lines = "Virtue is is its own reward.\nThe wise man is frree.\n"
    assert [each["text"] for each in json.loads(run("score", "--json", stdin=lines).stdout)] == lines.splitlines()
    shown = run("score", stdin=lines).stdout
    assert '"is is" is doubled' in shown
    assert '"frree" is not in the corpus' in shown


def test_eval(stoics):
    Path("text.txt").write_bytes(b"No man is free\r\nwho fears.\r\n")
    result = json.loads(run("eval", "text.txt", "--json", "--members", stoics.members[0]).stdout)
    assert result["characters"] == len("No man is free who fears.\n")
    assert result["members"] == {stoics.members[0]: pytest.approx(result["bits_per_char"])}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("generate --models nowhere", "manifest.json is missing"),
        ("generate --members plato", 'no trained member "plato"'),
        ("generate --effort huge", "huge"),
        ("generate --top-p 2", "top-p is 2"),
        ("generate --weight fluency", "fluency=2"),
        ("generate --avoid absent.txt", "absent.txt"),
        ("train --grid absent.yaml", "absent.yaml"),
        ("ponder", "ponder"),
    ],
)
def test_a_mistake_gets_exit_2_and_one_line(arguments, cause):
    assert_refused(run(*arguments.split()), cause)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [("--help", "numpy"), ("generate -n 1", "tensorflow"), ("score", "tensorflow"), ("eval -", "tensorflow")],
)
def test_commands_import_no_more_than_they_need(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "stoicgen", *arguments.split()]
    imports = subprocess.run(command, input="A line.", capture_output=True, text=True, check=True).stderr
    assert " typer" in imports
    assert f" {unwanted}" not in imports
    assert " keras" not in imports


def test_interactive_choices_steer_the_text(stoics):
    first = next(stoics.rounds("So", random_seed=3))
    written = [first.candidates[1].text, "My own words stand here."]
    third = next(stoics.rounds("So", random_seed=3, written=written))
    answers = f"99\n2\n\nb\n{written[1]}\n\nq\n"
    result = run("generate", "--interactive", "--seed", "So", "--random-seed", 3, stdin=answers)
    assert result.stdout.split() == " ".join([*written, third.winner.text]).split()
    assert "no candidate 99" in result.stderr


def test_version_and_shell_completion():
    assert run("--version").stdout.startswith("stoicgen 0.")
    typed = {"_STOICGEN_COMPLETE": "complete_bash", "COMP_WORDS": "stoicgen translate tr", "COMP_CWORD": "2"}
    assert run(env=typed).stdout.split() == ["train"]


@pytest.mark.parametrize("module", ["typer", "numpy"])
@pytest.mark.parametrize("error", ["KeyboardInterrupt()", "ImportError('a native module was interrupted')"])
def test_ctrl_c_during_an_import_ends_quietly(module, error):
    Path(f"{module}.py").write_text(
        f"import signal\ntry: signal.default_int_handler(signal.SIGINT, None)\nfinally: raise {error}"
    )
    result = run("generate", "--models", "bundled")
    assert (result.returncode, result.stderr) == (130, "")
