import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from durbar.engine import InputError, load_game
from durbar.engine.inputs import format_spec, parse_spec, read_toml


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (" mcts ( simulations = 200 , trust=1e-1, ) ", ("mcts", {"simulations": 200, "trust": 0.1})),
        (
            "net(path=C:\\my nets (old), v2\\a.st,simulations=1)",
            ("net", {"path": "C:\\my nets (old), v2\\a.st", "simulations": 1}),
        ),
        (
            "my.bots:make(on=True, label='a=b, c', code=\"007\")",
            ("my.bots:make", {"on": True, "label": "a=b, c", "code": "007"}),
        ),
        ("random()", ("random", {})),
    ],
)
def test_specs(spec, expected):
    assert parse_spec(spec) == expected


@pytest.mark.parametrize("spec", ["", "ra(players=4", "ra(4)", "ra(a=1 b=2)", "ra(a=1,a=2)", "ra players"])
def test_unreadable_specs(spec):
    with pytest.raises(InputError):
        parse_spec(spec)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.one_of(st.booleans(), st.integers(), st.floats(-1e20, 1e20), st.text("ab1 ,=().\\/é'")), max_size=3))
def test_a_spec_survives_being_written_and_read(values):
    parameters = {f"key{index}": value for index, value in enumerate(values)}
    assert parse_spec(format_spec("name", parameters)) == ("name", parameters)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_files_as_editors_save_them(tmp_path, encoding, newline):
    path = tmp_path / "a b.toml"
    path.write_bytes(f'name = "Zoë"  {newline}games = 3{newline}'.encode(encoding))
    assert read_toml(path) == {"name": "Zoë", "games": 3}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('a = 1\nname = "Zoë"'.encode("cp1252"), "line 2 is not UTF-8"),
        ("a = 1\nname = \u201cx\u201d\n".encode(), "line 2.*straight quotes"),
        (b'game = "ra(components=C:\\Users\\me.toml)"', "write paths with /"),
        (b"#" * 1_000_001, "larger than the limit"),
    ],
    ids=["cp1252", "curly quotes", "backslash", "too large"],
)
def test_files_that_cannot_be_read_say_why(tmp_path, data, message):
    (tmp_path / "a.toml").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_toml(tmp_path / "a.toml")


def test_games_by_name(capfd):
    assert load_game(" RA ( Players = 3 ) ").ruleset.spec == "ra(players=3)"
    assert load_game("pig(players=3)").num_players() == 3
    for spec, message in [
        ("raa", "did you mean 'ra'"),
        ("pig(winscor=3)", "did you mean 'winscore'"),
        ("pig(players=many)", "OpenSpiel cannot load"),
        ("ra(players=2.5)", "players: should be a valid integer"),
    ]:
        with pytest.raises(InputError, match=message):
            load_game(spec)
    assert capfd.readouterr().err == ""
