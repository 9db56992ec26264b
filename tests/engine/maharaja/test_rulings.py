"""Corners of the rules, and of altered scenarios, that are easy to get wrong."""

import numpy as np
import pytest

from durbar.engine.compiled import dtype_of
from durbar.engine.inputs import InputError
from durbar.engine.maharaja.game import Maharaja
from tests.engine.maharaja.scenes import Scene


@pytest.fixture
def edited(tmp_path):
    """The parameters for the built-in scenario with one passage replaced."""

    def edit(old, new):
        text = Maharaja.builtin_components().read_text("utf-8")
        assert old in text
        (tmp_path / "edited.toml").write_text(text.replace(old, new, 1), "utf-8")
        return {"components": str(tmp_path / "edited.toml")}

    return edit


def test_a_leader_who_has_moved_is_not_carried_further():
    """MH-17, MH-19, MH-40: the last army would take Rajaraja across the strait, after his own move."""
    board, leaders = {"Cholas": "Golconda, Karnatak 3"}, {"Cholas": ("Rajaraja", "Golconda")}
    scene = Scene(19, board, moving="Cholas", leaders=leaders)
    scene.play("from Golconda, armies 0, armies 0, from Karnatak")
    assert scene["Cholas"]["leader"]["place"] == "Karnatak"
    assert scene.options == {"armies 1", "armies 2"}


@pytest.mark.parametrize(("fallback", "rajputs"), [("", ""), (", neighbour_armies = 2", "Sind 2")])
def test_nobody_is_displaced_for_no_armies(edited, fallback, rajputs):
    """MH-59."""
    parameters = edited(", center_armies = 3, neighbour_armies = 2, minimum = 5", fallback)
    kushans = "Rajputana 2, Punjab, Lahore, Delhi, Agra, Gujarat"
    scene = Scene(14, {"Kushans": kushans, "Guptas": "Malwa, Magadha"}, events=True, parameters=parameters)
    assert scene.stage == "over" and scene.has("Kushans", kushans) and scene.has("Rajputs", rajputs)


@pytest.mark.parametrize(("heir", "takes"), [("Mauryans-2", "connected areas"), ("Mauryans-3", "any areas")])
def test_an_heir_that_picks_areas_must_say_how_many(edited, heir, takes):
    with pytest.raises(InputError, match=f"heir '{heir}': areas is missing"):
        Maharaja(edited(f'takes = "{takes}", areas = 3', f'takes = "{takes}"'))


def test_a_nation_that_comes_back_after_a_merger_and_dies_was_destroyed(edited):
    parameters = edited('turn = 8\nnation = "Scythians"\narmies = 6', 'turn = 8\nnation = "Aryans-3"\narmies = 1')
    board = {"Mauryans": "Assam, Lanka, Nepal, Kerala, Delhi", "Aryans-3": "Lahore", "Kushans": "Punjab"}
    scene = Scene(8, board, events=True, playing=["Aryans-3"], parameters=parameters)
    scene.play("take Assam, take Lanka, take Nepal, take Kerala, merge")
    scene.play("to Punjab, hits 0, hits 1")
    ruleset = scene.position.ruleset
    fates = ruleset.table("nations", np.frombuffer(bytes(scene.position.state), dtype_of(ruleset.state_type)))["fate"]
    assert scene.stage == "over" and fates.labels[fates.codes[scene.nation("Aryans-3")]] == "destroyed"


def test_nobody_submits_at_sea(edited):
    """MH-30, MH-38, MH-48: the test for submission belongs to land battles."""
    parameters = edited('name = "British"', 'name = "British"\nsubmission = { to = ["Dutch"], areas = 2 }')
    scene = Scene(26, {"Dutch": "Arabian Sea 2", "British": "Arabian Sea 2"}, moving="Dutch", parameters=parameters)
    assert scene.play("end movement, engage, hits 0, hits 0").options == {"stand", "retreat Indian Ocean"}
