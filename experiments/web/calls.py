"""What a page can ask for. Each call takes its checked request, and gives plain data."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import pyspiel
from pydantic import Field

from durbar.engine.inputs import MAX_FILE_BYTES, InputError, Schema, require
from durbar.engine.loading.positions import position_text, table_of
from durbar.experiments.replay.file import PERSON
from durbar.experiments.replay.finding import Wanted
from durbar.experiments.storage.files import digest
from durbar.experiments.table.record import Record, Review
from durbar.experiments.table.table import HIDDEN
from durbar.experiments.web import allowed, jobs, opening
from durbar.experiments.web.library import Tables
from durbar.experiments.web.stored_table import StoredTable
from durbar.experiments.web.stored_work import stored_work
from durbar.experiments.web.workers import News, Workers

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])
CALLS: dict[str, Callable[..., Awaitable[Any]]] = {}
HINTS_KEPT = 20


class StaleError(InputError):
    """The page shows an earlier version of the game."""


class Seen(Schema):
    table: str
    version: int


class At(Seen):
    at: int


class Move(At):
    action: int


class Undo(Seen):
    whole_turn: bool = False


class Seating(Seen):
    agents: list[str]
    person_deals: bool = False


class Question(Seen):
    agent: str
    rollouts: int = Field(0, ge=0, le=allowed.MAX_ROLLOUTS)
    at: int = 0


class Named(Schema):
    table: str


class Renaming(Named):
    title: str = Field(min_length=1, max_length=200)


class Stored(Schema):
    path: str
    game_id: int = Field(0, ge=0)
    wanted: Wanted = Wanted()


class Draft(Schema):
    draft: dict[str, Any]
    edit: int | None = None


@dataclass
class Call:
    """One request's way to the server's parts. The page is sent `news` for as long as it waits."""

    folder: Path
    tables: Tables
    workers: Workers
    news: News = field(default_factory=dict)

    async def run(self, job: Callable[..., Any], *arguments: Any) -> Any:
        return await self.workers.run(self.news.update, job, self.folder, *arguments)

    async def table(self, name: str) -> StoredTable:
        return self.tables.current(name) or await asyncio.to_thread(self.tables.load, name)

    async def seen(self, asked: Seen, *, exactly: bool = False) -> StoredTable:
        """The table, if at most the bots have moved since the page saw it. Change it before the next `await`."""
        table = await self.table(asked.table)
        if not (table.record.version if exactly else table.touched) <= asked.version <= table.record.version:
            raise StaleError("this game has moved on, perhaps in another tab, so that click did nothing")
        return table

    async def open(self, job: Callable[..., Record], *arguments: Any) -> str:
        """A finished game from elsewhere has one table, however often it is opened from the same place."""
        record = await self.run(job, *arguments)
        name = digest([record.title, record.replay.model_dump(exclude={"durbar_version"})]) if record.is_kept else ""
        if name and self.tables.has(name):
            return name
        return (await asyncio.to_thread(self.tables.add, record, name)).name

    def keep(self, table: StoredTable, **changes: Any) -> None:
        """Store what leaves the game as it is, and so makes no page stale."""
        table.record = table.record.changed(**changes)
        self.tables.save(table)


def call(handler: Handler) -> Handler:
    CALLS[handler.__name__] = handler
    return handler


@call
async def lobby(call: Call, asked: Schema) -> dict[str, Any]:
    games = await asyncio.to_thread(opening.games_on_offer)
    return {
        "folder": str(call.folder),
        "games": games,
        "others": sorted(set(pyspiel.registered_names()) - {game["name"] for game in games}),
        "limits": {"bytes": MAX_FILE_BYTES, "simulations": allowed.MAX_SIMULATIONS, "rollouts": allowed.MAX_ROLLOUTS},
        "tables": call.tables.listing(),
        **await asyncio.to_thread(stored_work, call.folder),
    }


@call
async def describe(call: Call, asked: opening.Choice) -> Any:
    return await call.run(opening.describe, asked)


@call
async def new_game(call: Call, asked: opening.NewGame) -> str:
    return await call.open(opening.new_game, asked)


@call
async def open_file(call: Call, asked: opening.Upload) -> str:
    return await call.open(opening.uploaded, asked)


@call
async def open_replay(call: Call, asked: Stored) -> str:
    return await call.open(opening.stored_replay, asked.path)


@call
async def open_game_of_run(call: Call, asked: Stored) -> str:
    return await call.open(opening.game_of_run, asked.path, asked.game_id)


@call
async def open_draft(call: Call, asked: Draft) -> str:
    return await call.open(opening.from_position, asked.draft)


@call
async def edit(call: Call, asked: Draft) -> Any:
    return await call.run(opening.edited, asked.draft, asked.edit)


@call
async def view(call: Call, asked: Named) -> dict[str, Any]:
    return (await call.table(asked.table)).view()


@call
async def delete(call: Call, asked: Named) -> None:
    call.tables.delete(asked.table)


@call
async def position(call: Call, asked: At) -> dict[str, Any]:
    return (await call.seen(asked)).position(asked.at)


@call
async def aids(call: Call, asked: At) -> list[dict[str, Any]]:
    table = await call.seen(asked)
    return [aid._asdict() for aid in table.game.aids(table.state_at(asked.at))]


@call
async def rename(call: Call, asked: Renaming) -> str:
    call.keep(await call.table(asked.table), title=asked.title)
    return asked.title


@call
async def move(call: Call, asked: Move) -> dict[str, Any]:
    """A move in an earlier position starts another table, and leaves this one as it is."""
    table = await call.seen(asked, exactly=True)
    state = table.decision_at(asked.at)
    require(asked.action in state.legal_actions(), "that move is not legal here")
    if state is not table.state:
        return (await asyncio.to_thread(call.tables.add, table.side_game(asked.at, asked.action))).view()
    require(table.waits_for == "person", "it is a bot's move")
    table.play([asked.action])
    call.tables.save(table)
    return table.view(asked.at + 1)


@call
async def advance(call: Call, asked: Seen) -> dict[str, Any]:
    record = (await call.seen(asked, exactly=True)).record
    actions = await call.run(jobs.bots_moves, record)
    table = await call.seen(asked, exactly=True)
    table.play(actions, by_bots=True)
    call.tables.save(table)
    return table.view(len(record.replay.actions) + 1)


@call
async def undo(call: Call, asked: Undo) -> dict[str, Any]:
    table = await call.seen(asked)
    table.undo(asked.whole_turn)
    call.tables.save(table)
    return table.view(len(table.lines))


@call
async def redo(call: Call, asked: Seen) -> dict[str, Any]:
    table = await call.seen(asked, exactly=True)
    known = len(table.lines)
    table.redo()
    call.tables.save(table)
    return table.view(known)


@call
async def seat(call: Call, asked: Seating) -> dict[str, Any]:
    table = await call.seen(asked)
    for agent in set(asked.agents) - {PERSON, *table.record.replay.agents}:
        allowed.agent_of(agent, table.game.game, call.folder)
    table.seat(asked.agents, asked.person_deals)
    call.tables.save(table)
    return table.view()


@call
async def reveal(call: Call, asked: Seen) -> dict[str, Any]:
    table = await call.seen(asked)
    table.reveal()
    call.tables.save(table)
    return table.view()


@call
async def hint(call: Call, asked: Question) -> Any:
    """Rollouts are kept with the game, and answer for a bare hint from then on."""
    table = await call.seen(asked)
    table.decision_at(asked.at)
    length = table.length_at(asked.at)
    question = digest([table.log.actions[:length], asked.agent])
    if (kept := table.record.hints.get(question)) and kept["rollouts"] >= asked.rollouts:
        return kept
    found = await call.run(jobs.hint, table.record.replay, length, asked.agent, asked.rollouts)
    if asked.rollouts and (now := call.tables.current(asked.table)):
        hints = now.record.hints | {question: found}
        call.keep(now, hints=dict(list(hints.items())[-HINTS_KEPT:]))
    return found


@call
async def review(call: Call, asked: Question) -> Review:
    """It is kept with the game. One that is cancelled is kept as far as it got, unless there is a finished one."""
    table = await call.seen(asked)
    require(not table.is_secret, HIDDEN)
    require(table.log.actions, "no move has been made yet")
    replay = table.record.replay

    def keep(found: Review) -> None:
        now = call.tables.current(asked.table)
        if now is None or now.log.actions != replay.actions:
            return
        if found.is_finished or not (now.record.review and now.record.review.is_finished):
            call.keep(now, review=found)

    try:
        found = await call.run(jobs.review, replay, asked.agent, asked.rollouts)
    except asyncio.CancelledError:
        if "early" in call.news:
            keep(call.news["early"])
        raise
    keep(found)
    return found


@call
async def replay_file(call: Call, asked: Seen) -> str:
    table = await call.seen(asked)
    require(not table.is_secret, HIDDEN)
    return table.record.replay.text


@call
async def position_file(call: Call, asked: At) -> str:
    return position_text((await call.seen(asked)).open_state(asked.at))


@call
async def draft(call: Call, asked: At) -> dict[str, Any]:
    return table_of((await call.seen(asked)).open_state(asked.at))


@call
async def run(call: Call, asked: Stored) -> Any:
    return await call.run(jobs.run_facts, asked.path)


@call
async def find_games(call: Call, asked: Stored) -> Any:
    return await call.run(jobs.games_of_run, asked.path, asked.wanted)


@call
async def write_report(call: Call, asked: Stored) -> None:
    await call.run(jobs.report, asked.path)
