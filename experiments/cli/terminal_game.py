"""What `durbar play` does around the game itself: seating the agents, and keeping the game to go on with."""

import secrets
import shlex
from functools import cache
from pathlib import Path

import platformdirs

from durbar.agents.registry import load_agent
from durbar.engine.games import AnyGame, any_game, playable
from durbar.engine.inputs import InputError, fold, naming, printable, read_text
from durbar.engine.loading.positions import game_or_position, is_position_file
from durbar.experiments.cli.terminal import Terminal
from durbar.experiments.hosting import trust
from durbar.experiments.replay.file import PERSON, Replay
from durbar.experiments.storage.files import check_replaceable
from durbar.experiments.table.moves import Bots
from durbar.experiments.table.record import Record, new_record, new_seed
from durbar.experiments.table.rivals import SEARCHES, offered
from durbar.experiments.table.table import Table

HINT_SIMULATIONS = 2000


def play_game(
    given: str,
    specs: list[str],
    seat: int | None,
    hints: str,
    seed: int | None,
    save: Path | None,
    consent: trust.Consent,
) -> None:
    saved = Replay.read(Path(given), consent) if fold(given).endswith(".json") else None
    game = any_game(saved.load_game()) if saved else _new_game(given, consent)
    if seat is None:
        seat = saved.agents.index(PERSON) if saved and PERSON in saved.agents else 0
    if not 0 <= seat < game.players:
        raise InputError(f"--seat must be from 0 to {game.players - 1}, not {seat}")
    if save and not save.parent.is_dir():
        raise InputError(f"{save}: cannot be written, as there is no such folder; check the path")
    check_replaceable(save)
    if seed is None:
        seed = new_seed()
    search = offered(game, SEARCHES)[0]
    agents = _seating(game, specs or _usual_rivals(saved, seat, search), seat)
    table = _saved_table(given, saved, game, agents, seed) if saved else _new_table(game, agents, seed)

    load = cache(lambda spec: load_agent(spec, table.game.game, [Path.cwd()]))
    adviser = load(hints or (f"{search}(simulations={HINT_SIMULATIONS})" if search in SEARCHES else search))
    with naming("--agent" if saved else ""):
        for spec in agents[:seat] + agents[seat + 1 :]:
            load(spec)
    is_ours = saved and saved.agents == agents and saved.text == read_text(Path(given))
    file = _File(table, save or (Path(given) if is_ours else None))
    seating = ", ".join(f"{name}: {agent}" for name, agent in zip(game.seat_names, agents, strict=True))
    print(f"Seed {seed}. {game.caveat}", printable(f"{seating}. Type help to see what you can do."), sep="\n")
    try:
        Terminal(table, Bots(table.game, load), adviser, file.write).play()
    finally:
        options = [f"--agent={spec}" for spec in specs]
        if hints:
            options.append(f"--hints={hints}")
        file.close([*options, f"--seed={seed}"])


def _new_game(given: str, consent: trust.Consent) -> AnyGame:
    game = any_game(game_or_position(given, consent)) if is_position_file(given) else playable(given)
    trust.remember([game.spec, *(path.read_bytes() for code in game.code for path in code.files().values())])
    return game


def _new_table(game: AnyGame, agents: list[str], seed: int) -> Table:
    record = new_record(game, agents, seed)
    return Table(record, any_game(record.replay.load_game()) if game.draws_for_itself else game)


def _saved_table(given: str, saved: Replay, game: AnyGame, agents: list[str], seed: int) -> Table:
    replay = saved.model_copy(update={"agents": agents, "specs": None})
    table = Table(Record(title=given, replay=replay, seed=seed), game)
    if table.state.is_terminal():
        raise InputError(f"{given}: that game is over; `durbar replay {shlex.quote(given)}` goes through it")
    return table


def _usual_rivals(saved: Replay | None, seat: int, search: str) -> list[str]:
    if saved is None:
        return [search]
    rivals = [search if name == PERSON else name for other, name in enumerate(saved.agents) if other != seat]
    for spec in rivals:
        trust.check_plain(spec, (), "a saved game is not trusted with that, so give the agents with --agent")
    return rivals


def _seating(game: AnyGame, specs: list[str], seat: int) -> list[str]:
    if len(specs) not in (1, rivals := game.players - 1):
        raise InputError(f"give --agent once, or once for each of the {rivals} other seats")
    specs = specs * (rivals // len(specs))
    return [*specs[:seat], PERSON, *specs[seat:]]


class _File:
    """Unless the user names one, a game has a file only from their first move until it is over."""

    def __init__(self, table: Table, named: Path | None) -> None:
        self.table = table
        self.is_named = named is not None
        folder = platformdirs.user_state_path("durbar", appauthor=False) / "games"
        self.path = named or folder / f"{secrets.token_hex(4)}.json"

    def write(self) -> bool:
        is_under_way = self.table.can_undo and not self.table.state.is_terminal()
        try:
            if self.is_named or is_under_way:
                self.table.record.replay.write(self.path)
                return True
            self.path.unlink(missing_ok=True)
        except (InputError, OSError):
            if self.is_named:  # one can play without a home to write to
                raise
        return False

    def close(self, options: list[str]) -> None:
        if self.write():
            print(f"Wrote {self.path}")
            if not self.table.state.is_terminal():
                print(printable(f"To go on: {shlex.join(['durbar', 'play', str(self.path), *options])}"))
