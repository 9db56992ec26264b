"""The heuristic's tables, and its choices where the right one is plain."""

import numpy as np
import pytest

from durbar.agents.maharaja.knowledge import battle_odds
from durbar.agents.maharaja.playbook import MaharajaPlaybook
from durbar.agents.registry import load_agent
from durbar.engine import load_game
from durbar.engine.kernel import CHANCE
from durbar.engine.maharaja import stages
from durbar.engine.randomness import Random
from durbar.experiments.tournament.duels import duel
from tests.engine.maharaja.games import play, positions
from tests.engine.maharaja.scenes import Scene

PLAYBOOK = MaharajaPlaybook()


def knowledge_for(ruleset):
    return PLAYBOOK.knowledge(ruleset, PLAYBOOK.weights_type(**PLAYBOOK.versions()[1]))


def decide(scene, decisions=100):
    """Let the heuristic play until dice are rolled or the game ends."""
    position, knowledge = scene.position, knowledge_for(scene.position.ruleset)
    while position.mover >= 0 and decisions:
        actions, decisions = np.array(position.choices()), decisions - 1
        position.apply(
            PLAYBOOK.heuristic(position.state, position.ruleset.rules, knowledge, actions, len(actions), Random())
        )
    return scene


def test_the_table_of_odds_agrees_with_example_8():
    odds = battle_odds()
    assert odds[1, 1, 3, 2, :2] == pytest.approx([0.8166, 0.1467], abs=5e-5)
    assert odds[0, 1, 4, 2, :2] == pytest.approx([0.7695, 0.2098], abs=5e-5)
    assert odds[2, 0, 2, 3, :2] == pytest.approx([0.6228, 0.3286], abs=5e-5)
    assert odds[1, 1, 1, 1, 2:] == pytest.approx([0.6, 0.6])


def test_it_goes_for_what_its_card_pays():
    assert decide(Scene(4, {"Cholas": "Golconda 2"}, moving="Cholas")).has("Cholas", "Karnatak, Mysore")


def test_it_attacks_at_good_odds_and_spares_its_own_colour():
    for holder, attacked in ("Pandyas", True), ("Rajputs", False):
        board = {"Sinhalese" if holder == "Pandyas" else "Persians": "Simhala 3", holder: "Lanka"}
        assert (decide(Scene(16, board, moving=next(iter(board)))).position.mover == CHANCE) == attacked
    assert decide(Scene(16, {"Sinhalese": "Simhala 2", "Pandyas": "Lanka 5"}, moving="Sinhalese")).stage == "over"


def test_it_retreats_from_a_lost_battle():
    scene = Scene(21, {"Muslims": "Delhi 6", "Rajputs": "Agra, Malwa"}, moving="Muslims", parameters={"last_turn": 27})
    decide(scene.march("Delhi", 6, "Agra").play("hits 0, hits 0"), 1)
    assert "Agra" not in scene["Rajputs"]["armies"] and sum(scene["Rajputs"]["armies"].values()) == 2


def test_it_takes_the_chola_exit():
    assert decide(Scene(19, {"Cholas": "Andhra 3"}, moving="Cholas"))["Cholas"]["counters"] == 9


def test_it_does_not_wander():
    """Hardly any of its moves is undone by another in the same phase."""
    game, moves, undone = load_game("maharaja"), 0, 0
    for actions in play(game, ["heuristic"], 3, 1).actions:
        states, flows = positions(game.ruleset, actions), set()
        unmoved = states["phase"]["unmoved"].sum(axis=1)
        for index in np.flatnonzero((states["stage"][:-1] <= stages.STEP) & (states["stage"][1:] == stages.ORIGIN)):
            before, after = states[index], states[index + 1]
            change = after["nations"]["armies"][before["nation"]] - before["nations"]["armies"][before["nation"]]
            if unmoved[index + 1] < unmoved[index] and before["nation"] == after["nation"] and change.any():
                phase = before["turn"], before["nation"], before["phases_left"]
                moves, undone = moves + 1, undone + ((*phase, change.argmax(), change.argmin()) in flows)
                flows.add((*phase, change.argmin(), change.argmax()))
    assert moves > 500 and undone < 0.02 * moves


def test_it_beats_the_greedy_player_from_every_colour():
    game = load_game("maharaja")
    heuristic, baseline = load_agent("heuristic", game), load_agent("baseline", game)
    assert (duel(heuristic, baseline, 80, [1]).wins.mean(axis=0) > 0.45).all()


def test_the_evaluation_favours_the_better_board():
    def chances(board):
        position, values = Scene(24, board, moving="Malwa", parameters={"last_turn": 27}).position, np.zeros(4)
        PLAYBOOK.evaluate(position.state, position.ruleset.rules, knowledge_for(position.ruleset), values)
        return values

    weak, strong = (
        chances({"Malwa": "Malwa 2", "Rajputs": areas}) for areas in ("Assam", "Rajputana 2, Agra 2, Delhi 2")
    )
    assert strong[3] > weak[3] and (strong[:3] < weak[:3]).all()
