"""What `durbar play` does around the game itself: seating the agents, and keeping the game to go on with."""

import secrets
import shlex
from pathlib import Path

import platformdirs

from durbar.agents.registry import load_agent
from durbar.engine.compiled import scramble
from durbar.engine.games import AnyGame, any_game, playable
from durbar.engine.inputs import InputError, fold, naming, printable, read_text
from durbar.engine.loading.positions import game_or_position, is_position_file
from durbar.experiments.cli.terminal import Person, play_at_terminal
from durbar.experiments.replay.file import PERSON, Replay
from durbar.experiments.replay.film import Film
from durbar.experiments.storage import trust

RECALLED = 12  # lines of a saved game's log


def sit_down(
    game: str,
    specs: list[str],
    seat: int | None,
    hints: str,
    seed: int | None,
    save: Path | None,
    consent: trust.Consent,
) -> None:
    saved = Replay.read(Path(game), consent) if fold(game).endswith(".json") else None
    about = _game(game, saved)
    if seat is None:
        seat = saved.agents.index(PERSON) if saved and PERSON in saved.agents else 0
    if not 0 <= seat < about.players:
        raise InputError(f"--seat must be from 0 to {about.players - 1}, not {seat}")
    if save and not save.parent.is_dir():
        raise InputError(f"{save}: cannot be written, as there is no such folder; check the path")
    search, seed = "ismcts" if about.hidden_information else "mcts", secrets.randbelow(10**6) if seed is None else seed
    names = _seating(about, specs or (_saved_rivals(saved, seat, search) if saved else [search]), seat)
    film = Film(about if saved else any_game(about.seeded(scramble(seed, 1))), saved.actions if saved else ())
    if saved and film.state.is_terminal():
        raise InputError(f"{game}: that game is over; `durbar review {shlex.quote(game)}` goes through it")
    is_ours = saved and saved.agents == names and saved.text == read_text(Path(game))
    file = _File(film, names, save or (Path(game) if is_ours else None))
    adviser = load_agent(hints or f"{search}(simulations=2000)", about.game, [Path.cwd()])
    person = Person(film, seat, adviser, file.write)
    with naming("--agent" if saved else ""):
        table = [person if name == PERSON else load_agent(name, about.game, [Path.cwd()]) for name in names]
    seating = ", ".join(f"{name}: {agent}" for name, agent in zip(about.seat_names, names, strict=True))
    print(f"Seed {seed}. {about.caveat}", printable(f"{seating}. Type help to see what you can do."), sep="\n")
    for line in film.log[1:][-RECALLED:]:
        person.tell(line)
    try:
        play_at_terminal(table, person, seed)
    finally:
        file.close([*(f"--agent={spec}" for spec in specs), *[f"--hints={hints}"] * bool(hints), f"--seed={seed}"])


def _game(given: str, saved: Replay | None) -> AnyGame:
    if saved:
        return any_game(saved.load_game())
    game = any_game(game_or_position(given)) if is_position_file(given) else playable(given)
    trust.remember([game.spec, *(path.read_bytes() for code in game.code for path in code.files().values())])
    return game


def _saved_rivals(saved: Replay, seat: int, search: str) -> list[str]:
    rivals = [search if name == PERSON else name for other, name in enumerate(saved.agents) if other != seat]
    for spec in rivals:
        trust.check_plain(spec, (), "a saved game is not trusted with that, so give the agents with --agent")
    return rivals


def _seating(about: AnyGame, specs: list[str], seat: int) -> list[str]:
    if len(specs) not in (1, rivals := about.players - 1):
        raise InputError(f"give --agent once, or once for each of the {rivals} other seats")
    specs = specs * (rivals // len(specs))
    return [*specs[:seat], PERSON, *specs[seat:]]


class _File:
    """Unless the user names one, a game has a file only from their first move until it is over."""

    def __init__(self, film: Film, names: list[str], named: Path | None) -> None:
        self.film, self.names, self.is_named = film, names, named is not None
        folder = platformdirs.user_state_path("durbar", appauthor=False) / "games"
        self.path = named or folder / f"{secrets.token_hex(4)}.json"

    def write(self) -> bool:
        film = self.film
        try:
            if self.is_named or not (film.state.is_terminal() or film.undone([self.names.index(PERSON)]) is None):
                Replay.of(film.game.game, film.actions, self.names).write(self.path)
                return True
            self.path.unlink(missing_ok=True)
        except (InputError, OSError):
            if self.is_named:  # one can play without a home to write to
                raise
        return False

    def close(self, options: list[str]) -> None:
        if self.write():
            print(f"Wrote {self.path}")
            if not self.film.state.is_terminal():
                print(printable(f"To go on: {shlex.join(['durbar', 'play', str(self.path), *options])}"))
