"""`durbar components GAME --check FILE`."""

import re

import pytest

from durbar.engine import InputError, load_game
from durbar.experiments.cli.boxes import components


@pytest.fixture
def checked(tmp_path, capsys):
    """Gives the lines that are printed for the built-in file with these edits."""

    def check(game, *edits, fails=False):
        text = load_game(game).ruleset.builtin_components().read_text("utf-8")
        for old, new in edits:
            text, count = re.subn(old, new, text, count=1)
            assert count, old
        (tmp_path / "box.toml").write_text(text, "utf-8")
        try:
            components(game, check=tmp_path / "box.toml")
        except InputError:
            assert fails and not (tmp_path / "box.html").exists()
        else:
            assert not fails
        return capsys.readouterr().out.splitlines()

    return check


def assert_errors(lines, *expected):
    assert len(lines) == len(expected), lines
    for words in expected:
        assert sum(bool(re.search(f"^error: .*{words}", line)) for line in lines) == 1, (words, lines)


@pytest.mark.parametrize("game", ["ra", "rajas", "maharaja"])
def test_the_built_in_files_have_the_rulebooks_totals(checked, game):
    assert "no errors, and 0 warnings" in checked(game)[-1]


def test_every_error_of_a_rajas_file_comes_at_once(checked):
    edits = [
        (r"\[dice\]", "[dcie]"),
        (r'("B02".*)straight', r"\1strait"),
        (r'("B03".*)cost = 5(.*)"fork"', r'\1cots = 5\2"frok"'),
        (r'("G01".*)cost = 4', r"\1cost = 400"),
        ('"P02"', '"P01"'),
        (r'("Y03", row = )1', r"\g<1>9"),
        (r'("Y13".*side = )"E"', r'\1"W"'),
        ('id = 5, reward = "fame 1"', 'id = 5, reward = "glory 1"'),
        ("bridge_after = 12", "bridge_after = 99"),
    ]
    expected = "dcie", "B02.*strait", "B03.*cots", "B03.*frok", "G01.*400", "P01", "Y03", "Y13", "glory", "bridge_after"
    assert_errors(checked("rajas", *edits, fails=True), *expected)


def test_every_error_of_a_maharaja_file_comes_at_once(checked):
    edits = [
        ('colour = "Green"', 'colour = "Pink"'),
        (r'(name = "Agra"\n(?:.+\n)*?borders = \[)"\w+", ', r"\1"),
        (r'(name = "Bengal"\n(?:.+\n)*?terrain = )"plain"', r'\1"swamp"'),
        (r'(\[\[cards\]\]\nnation = )"[^"]+"', r'\1"Martians"'),
        (r"(\[\[arrivals\]\]\nturn = )\d+", r"\g<1>29"),
    ]
    assert_errors(checked("maharaja", *edits, fails=True), "Pink", "Agra.*one-way", "swamp", "Martians", "turn 29")


def test_totals_stand_ins_and_the_sheet(checked, tmp_path):
    edits = (
        (r'.*"P16".*\n', ""),
        (r'"B01", colour = "blue"', '"<b>", colour = "green"'),
        ("format_v", 'real = ["boards"]\n#'),
    )
    lines = checked("rajas", *edits, (r"\n#ersion", "\nformat_version"))
    warnings = [line.split(",")[0].removeprefix("warning: it has ") for line in lines if line.startswith("warning")]
    assert warnings == ["63 province tiles", "15 blue tiles", "17 green tiles", "15 purple tiles"]
    assert "  tiles: B02, B03" in "\n".join(lines) and not any(line.startswith("  boards") for line in lines)
    sheet = (tmp_path / "box.html").read_text("utf-8")
    assert sheet.count("<svg") == 4 and ">G16<" in sheet and ">P16<" not in sheet and "<b>" not in sheet


def test_an_entry_of_maharaja_leaves_the_list_once_it_is_marked_real(checked):
    assert "nations: Aryans-1, Aryans-2" in "".join(checked("maharaja"))
    assert "nations: Aryans-2" in "".join(checked("maharaja", ('27\nbasis = "reconstructed"', '27\nbasis = "real"')))


def test_what_a_file_lacks_only_for_other_settings_is_a_warning(checked):
    lines = checked("ra", (r"\[\[setups\]\]\nplayers = 5\n(.+\n){3}", ""), ("gold = 5", "gold = 6"))
    assert "6 gold tiles" in lines[1] and lines[2].startswith("warning: it cannot be played with players=5")
