"""Submission, its effects and its endings (MH-43 to MH-51)."""

from tests.engine.maharaja.scenes import Scene

EMPIRE = "Sind, Punjab, Lahore, Gujarat"


def test_example_11():
    board = {"Mauryans": "Bihar 3", "Aryans-3": "Oudh, Nepal"}
    scene = Scene(6, board, moving="Mauryans", parameters={"last_turn": 7}).march("Bihar", 3, "Oudh")
    assert (scene.stage, scene["Aryans-3"]["overlord"]) == ("withdraw", "Mauryans")
    assert scene.named == {"Agra", "Bihar", "Bundelkhand", "Delhi", "Garhwal", "Magadha"}
    board, overlords = {"Mauryans": "Bihar", "Aryans-3": "Oudh, Nepal"}, {"Aryans-3": "Mauryans"}
    for answer, points in ("deny growth", 2), ("allow growth", 3):
        scene = Scene(7, board, playing=["Aryans-3"], overlords=overlords)
        assert scene.deciding == "Yellow"
        assert scene.play(f"{answer}, deny vacating")["Aryans-3"]["saved"] == points
        assert (scene["Aryans-3"]["score"], scene["Mauryans"]["score"]) == (3, 1 + 2)


def test_only_the_named_nations_submit_and_only_when_small():
    for defender, areas in ("Aryans-3", "Oudh, Nepal, Assam"), ("Pandyas", "Oudh"), ("Mauryans-4", "Oudh"):
        scene = Scene(6, {"Mauryans": "Bihar", defender: areas}, moving="Mauryans").march("Bihar", 1, "Oudh")
        assert scene.stage == "attacker_roll"


def test_every_attack_on_the_subject_is_cancelled_and_invaders_go_back():
    board = {"Muslims": "Afghanistan 2, Sind 2, Delhi, Agra, Oudh", "Rajputs": "Gandhara, Gujarat"}
    scene = Scene(21, board, moving="Muslims").march("Afghanistan", 2, "Gandhara").march("Sind", 1, "Gujarat")
    scene.play("end movement, battle Gujarat, submit, withdraw Malwa")
    assert scene.has("Muslims", "Afghanistan 2, Sind, Malwa, Delhi, Agra, Oudh")


def test_withdrawing_falls_back_on_areas_near_the_subject_and_then_on_removal():
    def cancelled_in_kerala(guptas, harappans):
        """Karnatak is still contested, and Kerala's other neighbours are taken."""
        board = {"Guptas": guptas, "Aryans-3": "Kerala, Assam", "Pandyas": "Mysore, Malabar", "Harappans": harappans}
        scene = Scene(12, board, moving="Guptas").march("Golconda", 2, "Karnatak")
        scene.march("Golconda", 1, "Karnatak", "Kerala")
        return scene.play("end movement, battle Kerala" if scene.stage == "origin" else "battle Kerala")

    assert cancelled_in_kerala("Golconda 3, Bengal", "Karnatak").has("Guptas", "Karnatak 2, Bengal 2")
    assert cancelled_in_kerala("Golconda 3", "Karnatak").named == {"Bengal", "Bhutan"}
    assert cancelled_in_kerala("Golconda 3", "Karnatak, Bengal, Bhutan").has("Guptas", "Karnatak 2")


def test_overlord_subject_and_fellow_subjects_keep_out_of_each_others_areas():
    board = {"Mauryans": "Bihar 2", "Aryans-3": "Oudh 2", "Aryans-2": "Agra", "Harappans": "Delhi"}
    overlords = {"Aryans-3": "Mauryans", "Aryans-2": "Mauryans"}
    scene = Scene(7, board, moving="Mauryans", overlords=overlords).play("from Bihar, armies 1")
    assert scene.named == {"Bengal", "Magadha", "Nepal"}
    scene = Scene(7, board, playing=["Aryans-3"], overlords=overlords).play("deny growth, deny vacating, from Oudh")
    assert scene.view["march"]["armies"] == [1]
    assert scene.named == {"Bundelkhand", "Delhi", "Garhwal", "Magadha", "Nepal"}
    scene = Scene(7, board, playing=["Aryans-3"], overlords=overlords).play("deny growth, allow vacating, from Oudh")
    assert scene.options == {"armies 1", "armies 2"}


def test_a_nation_that_refuses_is_asked_again_after_each_round():
    scene = Scene(12, {"Guptas": f"Golconda 3, {EMPIRE}", "Cholas": "Karnatak 3"}, moving="Guptas")
    scene.march("Golconda", 3, "Karnatak").play("end movement, refuse, hits 1, hits 0")
    assert scene.play("submit").has("Cholas", "Karnatak 2") and scene["Cholas"]["overlord"] == "Guptas"


def test_voluntary_submission_ends_when_the_overlord_is_down_to_three_areas_and_forced_does_not():
    board = {"Guptas": EMPIRE, "Cholas": "Karnatak", "Aryans-3": "Assam", "Ephthalites": "Gandhara"}
    scene = Scene(13, board, moving="Ephthalites", overlords={"Cholas": "Guptas", "Aryans-3": "Guptas"})
    scene.march("Gandhara", 1, "Punjab").play("hits 1, hits 0")
    assert (scene["Cholas"]["overlord"], scene["Aryans-3"]["overlord"]) == (None, "Guptas")


def test_every_submission_ends_with_the_overlords_last_army():
    board = {"Guptas": "Punjab", "Aryans-3": "Assam", "Ephthalites": "Gandhara"}
    scene = Scene(13, board, moving="Ephthalites", overlords={"Aryans-3": "Guptas"})
    assert scene.march("Gandhara", 1, "Punjab").play("hits 1, hits 0")["Aryans-3"]["overlord"] is None
