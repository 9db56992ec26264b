"""Commands by games by agents: each cell works, or is refused before any work, with the true reason and a way out.

The quick tests take a diagonal of each command's table, and no cell that trains. `make test-long` takes them all.
"""

import re
import shutil
from itertools import product
from pathlib import Path

import pytest
import typer

from durbar.agents import registry
from durbar.engine import InputError, games
from durbar.experiments.cli.main import app
from durbar.experiments.report.result import read_result
from tests.experiments.tables.kinds import (
    AGENTS,
    COMMANDS,
    GAMES,
    ROOT,
    TAKE_NO_GAME,
    TRAIN,
    command_line,
    contents,
    durbar,
    furnish,
)

HIDING, COMPILED = {"python", "hidden hands", "simultaneous"}, {"built-in", "compiled"}
OURS, OTHERS = {"built-in"}, GAMES.keys() - {"built-in"}
RESHAPED = HIDING | {"rewards"}  # their variants have other tensors, whose inputs have no names
JUDGING = {"advise", "review", "analyse"}
STUDIES = {"assess", "compare", "balance", "league"}
ANY = None
# The commands, games and agents to which each reason applies. A cell that has none must work.
REASONS = [
    (ANY, HIDING, {"mcts"}, "would see the hidden information"),
    (ANY, OTHERS, {"net"}, "no net|no shipped network"),
    (ANY, OURS, {"optimal"}, "too large|cannot be solved"),
    ({"compare", "balance"}, RESHAPED, {"trained"}, "this variant needs|is a network for"),
    ({"compare", "balance"}, {"hidden hands"}, {"optimal"}, "cannot be solved"),
    ({"calibrate"}, ANY, {"bot", "optimal"}, "takes no number of simulations"),
    ({"calibrate"}, GAMES.keys() - COMPILED, {"model"}, "takes no number of simulations"),
    ({"calibrate"}, HIDING, {"trained"}, "takes no number of simulations"),
    ({"self-play"}, GAMES.keys() - COMPILED, ANY, "has no compiled rules"),
    (JUDGING, HIDING, ANY, "hides information"),
    (JUDGING - {"advise"}, ANY, {"ismcts", "bot"}, "does not judge positions|runs in Python"),
    (JUDGING - {"advise"}, GAMES.keys() - COMPILED, {"mcts"}, "does not judge positions"),
    ({"advise"}, COMPILED, {"ismcts", "bot"}, "does not judge positions|runs in Python"),
    ({"advise"}, ANY, {"bot"}, "plays no rollouts"),
    ({"worth"}, ANY, {"ismcts", "bot"}, "runs in Python"),
    ({"self-play"}, ANY, {"mcts", "ismcts", "bot", "optimal", "model"}, "needs a net or a model that searches"),
    ({"advise"}, {"compiled"}, ANY, "has no position files"),
    ({"worth"}, OTHERS, ANY, "lists no gifts or bans|has no compiled rules"),
    ({"tune", "agents"}, OTHERS, ANY, "there is no heuristic|has no compiled rules"),
    ({"components"}, OTHERS, ANY, "has no component file"),
    ({"adapt"}, ANY, {"mcts", "ismcts", "model", "bot", "optimal"}, "only a net can be adapted"),
]
# What a command that was printed leaves to the user, and what makes it quick.
BUDGETS = {"adapt": "--rounds 2 --workers 0", "train": "--minutes 0.01 --workers 0 --out next"}
BUDGETS |= {"assess": "--agent random --agent brain:Bot --games 4 --workers 0"}


def cells():
    agents = list(AGENTS)
    for turn, (command, line) in enumerate(COMMANDS.items()):
        takes_agent = "{agent}" in line or command == "train"
        for (row, game), agent in product(enumerate(GAMES), agents if takes_agent else [""]):
            is_chosen = agent in ("", agents[(row + turn) % (len(agents) - 1)])
            is_quick = is_chosen and command not in TRAIN and (command not in STUDIES or row % 3 == turn % 3)
            yield pytest.param(command, game, agent, marks=() if is_quick else pytest.mark.long)


@pytest.fixture(scope="module")
def desks(tmp_path_factory):
    return tmp_path_factory.mktemp("desks")


@pytest.fixture
def desk(desks, game, monkeypatch):
    """One for each game, which keeps the run and the network that its cells share."""
    (desks / game).mkdir(exist_ok=True)
    monkeypatch.chdir(desks / game)
    if not Path("brain.py").exists():
        furnish()
    for path in map(Path, ("out", "out.parts", "next", "game.json")):
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def prepare(line, spec):
    if "played" in line and not Path("played").exists():
        durbar(f"run --game '{spec}' --agent random --games 2 --workers 0 --out played")
    if "trained/" in line + "".join(path.read_text() for path in Path().glob("training.toml")):
        durbar(f"train --game '{spec}' --minutes 0.01 --workers 0 --out trained")
    if "position.toml" in line:
        seats = "[{score = 10, suns_up = [2, 5, 6, 9]}, {score = 10, suns_up = [3, 4, 7, 8]}]"
        table = f"epoch = 3\nturn = 0\nseats = {seats}" if spec.startswith("ra(") else f"then = {opening(spec)}"
        Path("position.toml").write_text(f'game = "{spec}"\n{table}\n')


def opening(spec):
    """Chance's actions before the first decision."""
    state, said = games.playable(spec).after([]), []
    while state.is_chance_node():
        said.append(state.action_to_string(state.current_player(), action := state.legal_actions()[0]))
        state.apply_action(action)
    return said


def printed_commands(text, spec):
    """Those that have all their arguments, ready to run."""
    lines = re.findall(r"(?:`|: |^ +)durbar ((\S+) [^`\n]+)", text, re.MULTILINE)
    for line, name in dict.fromkeys(lines):
        yield name, f"{line} {BUDGETS.get(name, '')}".replace("GAME", f"'{spec}'").replace("DIR", "next")


def run_what_was_printed(text, spec, may_train):
    for name, line in printed_commands(text, spec):
        if may_train or name not in TRAIN:
            shutil.rmtree("next", ignore_errors=True)
            durbar(line)


@pytest.mark.filterwarnings("ignore:The position gives no")
@pytest.mark.parametrize(("command", "game", "agent"), list(cells()))
def test_a_cell(desk, command, game, agent, request):
    line, spec = command_line(command, GAMES[game], AGENTS.get(agent, "")), GAMES[game].spec
    prepare(line, spec)
    cell, before, is_long = (command, game, agent), contents("."), bool(request.node.get_closest_marker("long"))
    reasons = [
        row[3] for row in REASONS if all(kinds is ANY or one in kinds for one, kinds in zip(cell, row, strict=False))
    ]
    if reasons:
        with pytest.raises(InputError, match="|".join(reasons)) as refusal:
            durbar(line)
        said = str(refusal.value)
        assert "; " in said, "it gives no way out"
        assert contents(".") == before
    else:
        said = durbar(line)
        assert said.strip()
        if is_long and (found := read_result(Path("out"))) and found.command:  # which its report gives
            durbar(found.command.removeprefix("durbar ").replace("--out DIR", "--workers 0 --out next"))
    run_what_was_printed(said, spec, may_train=is_long)


@pytest.mark.long
@pytest.mark.parametrize("game", ["built-in"])
def test_the_command_that_adapts_a_users_network_runs(desk, game):
    shutil.copy(ROOT / "tests/stored/format-2/dense/network.safetensors", "my net.safetensors")
    said = durbar(command_line("run", GAMES[game], "net(path=my net.safetensors,simulations=2)"))
    run_what_was_printed(said, "", may_train=True)
    assert Path("next/network.safetensors").is_file()


@pytest.mark.long
@pytest.mark.parametrize("game", ["script"])
def test_the_commands_that_a_new_game_comes_with_run(desk, game):
    said = durbar("new first_game")
    assert [name for name, _ in printed_commands(said, "")] == ["check", "play", "assess"]
    run_what_was_printed(said, "", may_train=False)


def test_the_tables_have_every_command_and_every_kind_of_game_and_agent(tmp_path, monkeypatch):
    assert set(typer.main.get_command(app).commands) == COMMANDS.keys() | TAKE_NO_GAME
    like_mcts = {"random", "baseline", "heuristic", "flat_mc", "openspiel_mcts"}  # compiled, or else OpenSpiel's
    assert set(registry.AGENTS) == like_mcts | AGENTS.keys() - {"bot", "trained"}
    monkeypatch.chdir(tmp_path)
    furnish()
    kinds = {games.AnyGame, *games.AnyGame.__subclasses__()} - {games.DescribedGame}
    assert {type(games.playable(game.spec)) for game in GAMES.values()} == kinds
