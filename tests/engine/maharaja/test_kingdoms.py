"""Successions and both break-ups (MH-58 to MH-76)."""

from tests.engine.maharaja.scenes import Scene


def test_successions_convert_every_army_on_or_off_the_map():
    scene = Scene(5, {"Aryans-1": "Delhi 2, Central Asia"}, events=True, saved={"Aryans-1": 4})
    assert scene.has("Mauryans", "Delhi 2, Central Asia") and scene.has("Aryans-1", "")
    assert scene["Mauryans"]["saved"] == 0
    board = {"Magadha": "Bihar, Bengal, Oudh, Agra", "Cholas": "Mysore"}
    scene = Scene(11, board, events=True, overlords={"Cholas": "Magadha"})
    assert scene.has("Guptas", "Bihar, Bengal, Oudh, Agra") and scene["Cholas"]["overlord"] is None


def test_a_succession_with_no_army_displaces_the_holder_of_magadha():
    scene = Scene(5, {"Cholas": "Magadha, Bihar", "Pandyas": "Bengal, Orissa, Gondwana, Oudh"}, events=True)
    assert (scene.deciding, scene.named) == ("Purple", {"Bihar", "Bundelkhand"})
    assert scene.play("retreat Bihar").has("Cholas", "Bihar 2") and scene.has("Mauryans", "Magadha 3")


def test_example_14_the_mauryan_break_up():
    singles = "Oudh, Orissa, Delhi, Gujarat, Khandesh, Nepal, Assam, Gondwana, Berar, Andhra, Rajputana"
    mauryans = f"Magadha 3, Bihar 2, Bengal 2, Agra 2, Malwa 2, {singles}"
    board = {"Mauryans": mauryans, "Aryans-2": "Bundelkhand 2", "Aryans-3": "Lahore 3"}
    scene = Scene(8, board, events=True, overlords={"Aryans-2": "Mauryans"})
    assert scene.named == {"Bengal", "Bihar", "Bundelkhand", "Gondwana", "Orissa", "Oudh"}
    for colour, script in (
        ("Yellow", "take Bihar, take Bengal, take Oudh, take Bundelkhand"),
        ("Blue", "take Agra, take Malwa, take Gujarat"),
        ("Green", "take Orissa, take Andhra, take Berar"),
        ("Purple", "take Delhi, take Nepal, take Assam, merge"),
    ):
        for action in script.split(", "):
            assert scene.deciding == colour
            scene.play(action)
    assert scene.has("Magadha", "Magadha 3, Bihar 2, Bengal 2, Oudh, Bundelkhand 2")
    assert scene.has("Mauryans-2", "Agra 2, Malwa 2, Gujarat") and scene.has("Mauryans-3", "Orissa, Andhra, Berar")
    assert scene.has("Mauryans-4", "Delhi, Nepal, Assam, Lahore 3")
    assert scene.has("Mauryans", "") and scene.has("Aryans-2", "") and scene.has("Aryans-3", "")


def test_yellow_may_stop_early_and_needs_not_hold_magadha():
    board = {"Mauryans": "Bihar, Bengal", "Pandyas": "Magadha", "Cholas": "Orissa"}
    scene = Scene(8, board, events=True)
    assert scene.options == {"take Bihar", "take Bengal", "done"}
    scene.play("take Bihar, done")
    assert scene.has("Magadha", "Bihar") and scene.has("Mauryans-2", "Bengal") and scene.has("Pandyas", "Magadha")
    assert "Mauryans-3" not in scene.view["nations"]


def test_a_subject_in_magadha_is_converted_and_other_subjects_go_free():
    board = {"Mauryans": "Sind", "Aryans-3": "Magadha 2, Assam"}
    scene = Scene(8, board, events=True, overlords={"Aryans-3": "Mauryans"})
    assert scene.has("Magadha", "Magadha 2") and scene.has("Aryans-3", "Assam") and not scene["Aryans-3"]["overlord"]


def test_blue_takes_a_connected_group_of_the_largest_size_up_to_three():
    scene = Scene(8, {"Mauryans": "Baluchistan, Sind, Gujarat, Konkan, Lanka, Simhala, Assam"}, events=True)
    assert scene.named == {"Baluchistan", "Sind", "Gujarat", "Konkan"}
    assert scene.play("take Sind").named == {"Baluchistan", "Gujarat"}
    scene = Scene(8, {"Mauryans": "Sind, Gujarat, Lanka, Simhala, Assam"}, events=True)
    assert scene.named == {"Sind", "Gujarat", "Lanka", "Simhala"}
    assert (scene.play("take Lanka").deciding, scene.named) == ("Green", {"Sind", "Gujarat", "Assam"})


def test_each_merger_needs_a_border_and_may_be_declined():
    board = {"Mauryans": "Sind, Assam", "Aryans-4": "Punjab, Central Asia", "Aryans-2": "Bengal", "Aryans-3": "Bhutan"}
    scene = Scene(8, board, events=True).play("take Sind")
    assert scene.deciding == "Blue" and scene.play("merge").has("Mauryans-2", "Sind, Punjab, Central Asia")
    assert scene.deciding == "Green" and scene.play("decline").has("Aryans-2", "Bengal") and scene.stage == "over"
    assert Scene(8, board, events=True).play("take Assam").stage == "over"


def test_armies_beyond_the_heirs_counters_are_removed_from_those_converted():
    mauryans = "Lanka, Simhala, Karnatak, Assam, Nepal, Ladakh, Sind 3, Delhi 3, Malwa"
    scene = Scene(8, {"Mauryans": mauryans, "Aryans-3": "Punjab 2, Gandhara"}, events=True)
    scene.play("take Simhala, take Assam, take Nepal, take Ladakh, take Sind, take Delhi, merge")
    assert (scene.deciding, scene.named) == ("Purple", {"Punjab", "Gandhara"})
    assert scene.play("remove Gandhara").has("Mauryans-4", "Sind 3, Delhi 3, Malwa, Punjab")


def test_example_15_the_gupta_break_up():
    guptas = "Agra 2, Malwa 2, Magadha 2, Delhi, Bundelkhand, Bihar, Assam, Berar"
    scene = Scene(14, {"Guptas": guptas, "Ephthalites": "Rajputana, Punjab"}, events=True)
    assert (scene.deciding, scene.named) == ("Blue", {"Gujarat", "Lahore", "Punjab", "Sind"})
    assert scene.play("retreat Punjab").has("Ephthalites", "Punjab 2") and scene.has("Guptas", "")
    assert scene.has("Rajputs", "Agra 2, Delhi, Rajputana 2") and scene.has("Malwa", "Malwa 2, Bundelkhand")
    assert scene.has("Guptas of Magadha", "Magadha 4, Bihar")


def test_example_16_no_guptas_in_the_zone():
    board = {"Kushans": "Lahore 3, Punjab 2, Delhi 2", "Scythians": "Gujarat 2, Agra, Sind, Rajputana"}
    scene = Scene(14, board, events=True)
    assert (scene.deciding, scene.options) == ("Purple", {"occupy Agra", "occupy Sind"})
    assert (scene.play("occupy Sind").deciding, scene.named) == ("Yellow", {"Baluchistan", "Gujarat"})  # not Rajputana
    assert scene.play("retreat Baluchistan").named == {"Agra", "Gujarat", "Malwa"}  # not Sind
    assert scene.play("retreat Agra").has("Rajputs", "Rajputana 3, Sind 2")


def test_with_no_guptas_at_all_each_kingdom_gets_five_by_its_own_players_choice():
    scene = Scene(14, {}, events=True)
    assert (scene.deciding, scene.named) == ("Purple", {"Agra", "Delhi", "Gujarat", "Lahore", "Punjab", "Sind"})
    assert (scene.play("occupy Agra").deciding, scene.named) == ("Yellow", {"Bundelkhand", "Gujarat", "Khandesh"})
    scene.play("occupy Bundelkhand")
    assert (scene.deciding, scene.named) == ("Green", {"Bengal", "Bihar", "Gondwana", "Orissa", "Oudh"})
    assert scene.play("occupy Oudh").has("Guptas of Magadha", "Magadha 3, Oudh 2")
    assert scene.has("Malwa", "Malwa 3, Bundelkhand 2") and scene.has("Rajputs", "Rajputana 3, Agra 2")


def test_displaced_armies_with_nowhere_to_go_are_destroyed_and_subjects_are_not_converted():
    board = {"Guptas": "Delhi 5, Malwa, Bihar", "Aryans-3": "Magadha 2, Agra"}
    board["Pandyas"] = "Bengal, Orissa, Gondwana, Bundelkhand, Oudh"
    scene = Scene(14, board, events=True, overlords={"Aryans-3": "Guptas"})
    assert scene.has("Aryans-3", "Agra") and scene["Aryans-3"]["overlord"] is None
    assert scene.has("Guptas of Magadha", "Magadha 4, Bihar") and scene.has("Rajputs", "Delhi 5")
