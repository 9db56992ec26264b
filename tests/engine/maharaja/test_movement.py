"""Movement and stacking (MH-15 to MH-27)."""

import copy

from tests.engine.maharaja.scenes import Scene


def ends(scene):
    """Every place that gains an army by some way of finishing the march, found by trying all answers."""
    found, nation = set(), scene.view["nation"]
    before = scene[nation]["armies"]
    for option in scene.options:
        child = copy.deepcopy(scene).play(option)
        gained = {place for place, count in child[nation]["armies"].items() if count > before.get(place, 0)}
        found |= gained if child[nation]["armies"] != before else ends(child) if child.view["march"] else set()
    return found


def test_two_steps_and_hiland_stops():
    scene = Scene(2, {"Pandyas": "Assam 2"}, moving="Pandyas").play("from Assam")
    assert ends(scene) == {"Bengal", "Bhutan", "Bihar", "Magadha", "Orissa"}  # not Nepal, beyond Bhutan


def test_an_army_moves_once():
    scene = Scene(2, {"Pandyas": "Assam, Delhi"}, moving="Pandyas").march("Assam", 1, "Bengal")
    assert scene.options == {"from Delhi", "end movement"}


def test_example_4_overrun():
    for defenders, needed in (1, 2), (2, 4):
        board = {"Aryans-3": "Central Asia 6", "Harappans": f"Gandhara {defenders}", "Pandyas": "Lahore 9"}
        scene = Scene(2, board, moving="Aryans-3").march("Central Asia", needed - 1, "Gandhara")
        scene.play("armies 1, to Gandhara")  # too few have stopped for it to pass
        assert scene.has("Aryans-3", f"Gandhara {needed}, Central Asia {6 - needed}")
        scene.march("Central Asia", 6 - needed, "Gandhara", "Punjab")
        assert scene.has("Aryans-3", f"Gandhara {needed}, Punjab {6 - needed}")
    scene = Scene(2, {"Aryans-3": "Central Asia 6"}, moving="Aryans-3").play("armies 1, to Kashmir")
    assert scene.has("Aryans-3", "Kashmir, Central Asia 5")


def test_example_5_stacking():
    board = {"Guptas": "Delhi 5, Agra 3, Nepal 2"}
    scene = Scene(12, board, moving="Guptas").play("from Agra, armies 1, to Oudh")
    assert "Nepal" not in scene.named and "Bihar" in scene.named
    scene = Scene(12, board, moving="Guptas").march("Delhi", 2, "Garhwal").march("Agra", 1, "Oudh", "Nepal")
    assert scene.has("Guptas", "Delhi 3, Garhwal 2, Agra 2, Nepal 3")


def test_a_hiland_overstack_is_at_most_four():
    assert "to Kashmir" in Scene(2, {"Aryans-3": "Central Asia 6"}, moving="Aryans-3").play("armies 4").options
    assert "Kashmir" not in ends(Scene(2, {"Aryans-3": "Central Asia 6"}, moving="Aryans-3").play("armies 5"))


def test_excess_is_removed_when_movement_ends():
    scene = Scene(12, {"Guptas": "Delhi 5, Agra 4, Sind, Bihar, Assam, Oudh, Malwa"}, moving="Guptas")
    assert scene.play("end movement").has("Guptas", "Delhi 5, Agra 3, Sind, Bihar, Assam, Oudh, Malwa")


def test_the_strait_takes_the_whole_move():
    assert ends(Scene(2, {"Pandyas": "Lanka 2"}, moving="Pandyas").play("from Lanka")) == {"Karnatak", "Simhala"}
    assert "Lanka" not in ends(Scene(2, {"Pandyas": "Golconda 2"}, moving="Pandyas").play("from Golconda"))
    scene = Scene(6, {"Mauryans": "Lanka 2"}, moving="Mauryans", leaders={"Mauryans": ("Ashoka", "Lanka")})
    assert ends(scene.play("from Lanka")) == {"Karnatak", "Simhala"}


def test_a_leader_crosses_hiland_and_collects_and_leaves_armies():
    board, leaders = {"Mauryans": "Malwa 2, Khandesh 2"}, {"Mauryans": ("Ashoka", "Malwa")}
    scene = Scene(6, board, moving="Mauryans", leaders=leaders)
    scene.play("from Malwa, lead, armies 1, to Khandesh, armies 3, to Berar, armies 2, to Golconda")
    assert scene.has("Mauryans", "Malwa, Berar, Golconda 2") and scene["Mauryans"]["leader"]["place"] == "Golconda"
    assert scene.options == {"from Malwa", "end movement"}


def test_a_lone_leader_keeps_to_his_own_armies():
    board, leaders = {"Mauryans": "Malwa, Agra, Khandesh"}, {"Mauryans": ("Ashoka", "Malwa")}
    scene = Scene(6, board, moving="Mauryans", leaders=leaders).play("from Malwa, armies 0")
    assert scene.options == {"to Agra", "to Khandesh"}


def test_the_last_army_cannot_leave_the_leader_behind():
    scene = Scene(6, {"Mauryans": "Malwa 3"}, moving="Mauryans", leaders={"Mauryans": ("Ashoka", "Malwa")})
    assert scene.play("from Malwa, leave leader").options == {"armies 1", "armies 2"}


def test_invaders_must_enter_in_their_last_phase_only():
    assert "end movement" in Scene(7, {}, playing=["Bactrians"]).options
    assert Scene(7, {}, playing=["Bactrians"]).play("end movement").stage == "size"
    scene = Scene(2, {"Aryans-3": "Central Asia, Delhi"}, moving="Aryans-3")
    assert scene.options == {"from Central Asia", "from Delhi"}


def test_an_indian_army_at_sea_may_cross_to_the_next_sea_and_land():
    coasts = {"Golconda", "Malabar", "Kerala", "Karnatak", "Lanka", "Simhala"}
    further = {"Baluchistan", "Sind", "Gujarat", "Konkan", "Bijapur", "Andhra", "Orissa", "Bengal"}
    assert ends(Scene(4, {}, playing=["Sinhalese"])) == coasts | further | {"Mysore", "Berar", "Maharashtra"}


def test_colonial_armies_take_three_steps_and_may_stay_at_sea():
    scene = Scene(25, {}, playing=["British"])
    assert "end movement" in scene.options
    assert {"Bengal", "Bay of Bengal", "Delhi"} <= ends(scene.play("from Arabian Sea, armies 1"))


def test_blocked_invaders_shift_or_defy_their_subject():
    board, overlords = {"Mughals": "Central Asia 3", "Rajputs": "Gandhara, Kashmir"}, {"Rajputs": "Mughals"}
    scene = Scene(24, board, moving="Mughals", overlords=overlords)
    assert scene.options == {"shift Afghanistan", "shift China", "wait"}
    assert scene.play("shift China").has("Mughals", "China 3")
    board = {"Muslims": "Persia 2, Delhi, Agra, Oudh, Bihar", "Rajputs": "Baluchistan, Punjab, Gandhara"}
    scene = Scene(17, board, moving="Muslims", overlords={"Rajputs": "Muslims"})
    assert scene.march("Persia", 2, "Baluchistan").play("end movement").stage == "attacker_roll"
