"""Released agents play the same moves in every later release, and programs written against a release keep working.

Each `release-*/` is what `recording.py` observed under that release. Never regenerate one: record a new folder.
"""

import json
from importlib import import_module
from pathlib import Path

import pytest

from tests.stored import recording

# Defaults that the changelog gives an upgrade step for.
CHANGED = {
    ("durbar.agents.search", "*exploration=0.25"): "*exploration=None",
    ("durbar.agents.search", "*sharpness=12.0"): "*sharpness=None",
}


def recorded(name):
    files = sorted(Path(__file__).parent.glob(f"release-*/{name}.json"))
    return {key: value for file in files for key, value in json.loads(file.read_text()).items()}


@pytest.mark.parametrize(("key", "expected"), recorded("tournaments").items(), ids=recorded("tournaments"))
def test_an_agent_plays_its_released_games(key, expected, tmp_path):
    assert recording.tournament_games(*key.split(), tmp_path) == expected


@pytest.mark.parametrize(("key", "expected"), recorded("moves").items(), ids=recorded("moves"))
def test_a_bot_makes_its_released_moves(key, expected):
    assert recording.bot_moves(*key.split()).split("; ") == expected.split("; ")


@pytest.mark.parametrize("game", recording.TABLES)
def test_search_finds_what_it_found(game):
    for found, expected in zip(recording.searches(game), recorded("searches")[game], strict=True):
        assert found == {field: pytest.approx(values, abs=1e-4) for field, values in expected.items()}


@pytest.mark.parametrize("game", recording.TABLES)
def test_a_game_keeps_its_parameters_words_and_observations(game):
    found, expected = recording.game_interface(game), recorded("games")[game]
    assert found["parameters"].items() >= expected["parameters"].items()
    assert set(found["view"]) >= set(expected["view"])
    assert found["actions_and_observations"] == expected["actions_and_observations"]


def accepts_the_same_calls(now, then):
    """Old positional parameters keep their places, old keywords stay, and whatever is new has a default."""
    positional = [parameter for parameter in then if not parameter.startswith("*")]
    kept = [new == old or new.partition("=")[0] == old for new, old in zip(now, positional, strict=False)]
    keywords, rest = ({name.lstrip("*") for name in names[len(positional) :]} for names in (then, now))
    return sum(kept) == len(positional) and keywords <= rest and all("=" in name for name in rest - keywords)


def test_the_comparison_of_parameters_notices_breaks():
    then = ["game", "seed=0", "*games"]
    assert accepts_the_same_calls(["game", "seed=0", "out=None", "*games", "*say=..."], then)
    for now in ["seed=0", "game", "*games"], ["game", "seed=1", "*games"], then[:2], [*then, "*out"], ["game"]:
        assert not accepts_the_same_calls(now, then)


@pytest.mark.parametrize(("path", "expected"), recorded("python").items(), ids=recorded("python"))
def test_a_public_name_stays(path, expected):
    module, _, name = path.rpartition(".")
    found = recording.describe(getattr(import_module(module), name))
    assert set(found.get("members", ())) >= set(expected.get("members", ()))
    if expected.get("parameters"):
        then = [CHANGED.get((path, parameter), parameter) for parameter in expected["parameters"]]
        assert accepts_the_same_calls(found["parameters"], then), found["parameters"]


@pytest.mark.parametrize(("command", "expected"), recorded("commands").items(), ids=recorded("commands"))
def test_a_command_keeps_its_arguments_and_flags(command, expected):
    found = recording.commands()[command]
    assert len(found["arguments"]) >= len(expected["arguments"])
    assert set(found["flags"]) >= set(expected["flags"])
    assert len(found["required"]) <= len(expected["required"])
