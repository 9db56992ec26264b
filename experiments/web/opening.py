"""The ways to a new table. Each runs in a worker, since a game may have to compile, and gives the table's record."""

import base64
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyspiel
from pydantic import Field

from durbar.engine import load_game, load_position
from durbar.engine.adapter.openspiel import GAMES
from durbar.engine.games import AnyGame, any_game, playable
from durbar.engine.inputs import InputError, Schema, decode, fold, format_spec, naming, parse_spec, parse_toml, require
from durbar.engine.inputs.components import INLINE
from durbar.engine.loading.positions import position_text, table_of
from durbar.engine.loading.registry import register_installed_games
from durbar.engine.notation import AssumptionWarning
from durbar.engine.ruleset import HEAD_START
from durbar.engine.script.openspiel import SCRIPTS
from durbar.experiments.hosting import trust
from durbar.experiments.replay.file import PERSON, Replay
from durbar.experiments.replay.log import GameLog
from durbar.experiments.replay.pictures import picture_of
from durbar.experiments.replay.recover import stored_game
from durbar.experiments.storage.files import inside
from durbar.experiments.storage.runs import Run
from durbar.experiments.table.record import Record, new_record, new_seed
from durbar.experiments.table.rivals import offered
from durbar.experiments.table.table import Table
from durbar.experiments.web import allowed
from durbar.experiments.web.stored_work import read_replay
from durbar.experiments.web.workers import Tell

SEATS_SHOWN = 6  # whose head starts the form asks for


class Upload(Schema):
    name: str = Field(max_length=300)
    data: str  # in base 64

    @property
    def text(self) -> str:
        try:
            data = base64.b64decode(self.data)
        except ValueError:
            raise InputError(f"{self.name} did not arrive whole; choose it again") from None
        require(data, f"{self.name} is empty")
        return decode(data, self.name)


class Choice(Schema):
    """A game, as the form gives it."""

    game: str
    components: Upload | None = None

    def load(self) -> AnyGame:
        allowed.check_game(self.game)
        if (file := self.components) is None:
            return playable(self.game)
        table = parse_toml(file.text, file.name)
        try:
            return playable(self.game, {"components": table})
        except InputError as error:  # a table goes by its digest, and the user knows it by its file
            raise InputError(re.sub(rf"{INLINE}\w+", lambda _: file.name, str(error))) from None


class NewGame(Choice):
    agents: list[str]
    seed: int | None = Field(None, ge=0, lt=2**53)


def games_on_offer() -> list[dict[str, Any]]:
    """The user's own first, as they now are on disk."""
    register_installed_games()
    offers = []
    for name in dict.fromkeys([*allowed.own_games, *GAMES, *SCRIPTS]):
        try:
            offers.append(_offer(name, GAMES.get(name) or type(load_game(name))))
        except InputError:  # choosing it tells of the mistake
            offers.append({"name": name, "title": name, "parameters": [], "counts": []})
    return offers


def _offer(name: str, game: Any) -> dict[str, Any]:
    kind = getattr(game, "game_type", None) or load_game(name).get_type()
    defaults, counts = kind.parameter_specification, range(max(kind.min_num_players, 2), kind.max_num_players + 1)
    ruleset = getattr(game, "ruleset_type", None)
    fields = ruleset.parameter_type.model_fields if ruleset else {}
    left_out = {"players", "components", "position", *(f"{HEAD_START}{seat}" for seat in range(SEATS_SHOWN, 99))}
    return {
        "name": name,
        "title": kind.long_name,
        "counts": list(counts) if "players" in defaults else [],
        "players": defaults.get("players"),
        "has_components": bool(ruleset and ruleset.builtin_components().exists()),
        "parameters": [
            {"name": key, "default": defaults[key], "description": (fields and fields[key].description) or ""}
            for key in fields or sorted(defaults, key=lambda key: key.startswith(HEAD_START))
            if key not in left_out
        ],
    }


def describe(tell: Tell, folder: Path, choice: Choice) -> dict[str, Any]:
    """What the form needs to seat the players."""
    game = choice.load()
    has_editor = game.ruleset and game.ruleset.editor
    return {
        "seats": game.seat_names,
        "offered": offered(game),
        "caveat": game.caveat,
        "draft": table_of(game.after([])) if has_editor else None,
    }


def new_game(tell: Tell, folder: Path, asked: NewGame) -> Record:
    game = asked.load()
    require(len(asked.agents) == game.players, f"this game has {game.players} seats")
    notices = []
    for spec in sorted(set(asked.agents) - {PERSON}):
        if not allowed.agent_of(spec, game.game, folder).knows_variant:
            notices.append(f"{spec} learned another variant, and may play this one badly.")
    seed = new_seed() if asked.seed is None else asked.seed
    title = _title(game, asked.game) + (f" with {asked.components.name}" if asked.components else "")
    return _tried(new_record(game, asked.agents, seed, title).changed(notices=notices))


def _title(game: AnyGame, spec: str) -> str:
    given = [f"{key}={value}" for key, value in parse_spec(spec)[1].items() if fold(key) != "players"]
    return ", ".join([game.title, f"{game.players} players", *given])


def _tried(record: Record) -> Record:
    """Whatever would fail or compile does so here, and not in the server."""
    table = Table(record, allowed.game_of(record.replay))
    table.change()
    picture_of(table.game, table.state)
    table.game.standings(table.state)
    return record


def uploaded(tell: Tell, folder: Path, file: Upload) -> Record:
    """A replay is JSON, and a position TOML. A replay's page is neither, and is told so as a replay."""
    if (text := file.text).lstrip().startswith(("{", "<")):
        return _of_replay(Replay.parse(text, file.name), file.name, folder)
    table = parse_toml(text, file.name)
    with naming(file.name):
        require(
            "game" in map(fold, table), "names no game, so it is no position; a component file goes with a new game"
        )
        return from_position(tell, folder, table, file.name)


def stored_replay(tell: Tell, folder: Path, name: str) -> Record:
    return _of_replay(read_replay(folder, name), name, folder)


def _of_replay(replay: Replay, title: str, folder: Path) -> Record:
    """A finished game is kept as it is. Any other goes on, with the strongest agent for those that cannot play here."""
    with naming(title):
        game = allowed.game_of(replay)
        if GameLog(game, replay.actions).state.is_terminal():
            return _tried(Record(title=title, replay=replay, seed=new_seed(), is_kept=True))
    replay, notices = allowed.playable_here(replay, game, folder)
    return _tried(Record(title=title, replay=replay, seed=new_seed(), notices=notices))


@contextmanager
def assumptions() -> Iterator[list[str]]:
    said: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", AssumptionWarning)
        yield said
    said += dict.fromkeys(str(warning.message) for warning in caught if warning.category is AssumptionWarning)


def plain_position(table: dict[str, Any]) -> pyspiel.State:
    for key, value in table.items():
        if fold(key) == "game":
            allowed.check_game(str(value), (), "put the file's tables into the position, under [components]")
        if fold(key) == "components" and not isinstance(value, dict):
            raise InputError(f"it names the file {value!r:.80}, which is not read; put its tables under [components]")
    return load_position(table)


def from_position(tell: Tell, folder: Path, table: dict[str, Any], title: str = "") -> Record:
    """The seat to move is a person's."""
    with assumptions() as notices:
        state = plain_position(table)
    game = any_game(state.get_game())
    agents = [offered(game)[0]] * game.players
    agents[max(state.current_player(), 0)] = PERSON
    return _tried(
        Record(
            title=title or f"{game.title}, from a position",
            replay=Replay.of(game.game, [], agents),
            seed=new_seed(),
            notices=notices,
        )
    )


def edited(tell: Tell, folder: Path, draft: dict[str, Any], edit: int | None) -> dict[str, Any]:
    """The draft after an edit, with its picture, and either its file or what keeps it from being a position."""
    about = {key: value for key, value in draft.items() if key in ("format_version", "game", "components")}
    if (editor := any_game(plain_position(about).get_game()).compiled().editor) is None:
        raise InputError("this game's positions cannot be entered by clicking; open a position file instead")
    turn = {key: value for key, value in draft.items() if key not in (*about, "then")} or editor.blank()
    turn = turn if edit is None else editor.edit(turn, edit)
    picture, edits = editor.draw(turn)
    found = {"draft": about | turn, "picture": picture, "edits": edits}
    rewound = ["This is the start of the turn. The moves since then are left out."] if draft.get("then") else []
    try:
        with assumptions() as notices:
            state = plain_position(about | turn)
    except InputError as error:
        return found | {"problem": str(error)}
    return found | {"file": position_text(state), "notices": rewound + notices}


def game_of_run(tell: Tell, folder: Path, path: str, game_id: int) -> Record:
    run = Run(inside(folder, path))
    index, variant = divmod(game_id, len(run.variants))
    needed = [] if index < run.recorded_games(variant) else [agent.spec for agent in run.variants[variant].agents]
    mend = f"the browser never does that, so save the game with `durbar replay DIR {game_id} --save FILE`"
    allowed.check_game(run.variants[variant].game, run.files, mend)
    for spec in needed:
        trust.check_plain(spec, run.files, mend)
    found = stored_game(run, game_id)
    replay = Replay.of(found.game, found.actions, found.agents, [_in_run(spec, path) for spec in found.specs or ()])
    title = f"Game {game_id} of {run.folder.name if path == '.' else path}"
    return _tried(Record(title=title, replay=replay, seed=new_seed(), is_kept=True))


def _in_run(spec: str, run: str) -> str:
    """A run's agent names its network from the run's folder, and a table's from the served one."""
    name, given = parse_spec(spec)
    return format_spec(name, given | {"path": f"{run}/{given['path']}"}) if "path" in given else spec
