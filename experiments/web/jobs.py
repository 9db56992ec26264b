"""The long work on a table or a run. Each job runs in a worker, and imports what only it needs."""

import json
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

from durbar.agents.agent import Agent
from durbar.engine.games import AnyGame
from durbar.experiments.progress import Show
from durbar.experiments.replay.file import Replay
from durbar.experiments.replay.finding import Wanted, find_games
from durbar.experiments.replay.marks import marks_of
from durbar.experiments.report import write_report
from durbar.experiments.storage.files import inside
from durbar.experiments.storage.runs import Run
from durbar.experiments.table.moves import Bots
from durbar.experiments.table.record import Record, Review
from durbar.experiments.web import allowed
from durbar.experiments.web.stored_work import report_state
from durbar.experiments.web.workers import Tell

SECONDS_BETWEEN_NEWS = 0.1


def _shown(tell: Tell, doing: str) -> Show:
    last = 0.0

    def show(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() > last + SECONDS_BETWEEN_NEWS:
            last = time.monotonic()
            tell({"doing": doing, "done": done, "total": total})

    return show


@lru_cache(8)
def _game(bare: str) -> AnyGame:
    return allowed.game_of(Replay.model_validate_json(bare))


@lru_cache(16)
def _agent(spec: str, game: AnyGame, folder: Path) -> Agent:
    return allowed.agent_of(spec, game.game, folder)


def _game_of(replay: Replay) -> AnyGame:
    return _game(replay.model_copy(update={"actions": []}).text)


def bots_moves(tell: Tell, folder: Path, record: Record) -> list[int]:
    game = _game_of(record.replay)
    return Bots(game, lambda spec: _agent(spec, game, folder)).moves(record)


def hint(tell: Tell, folder: Path, replay: Replay, length: int, agent: str, rollouts: int) -> dict[str, Any]:
    from durbar.experiments.strategy.advising import advise

    game = _game_of(replay)
    state = game.after(replay.actions[:length])
    table = advise(
        state, allowed.agent_of(agent, game.game, folder).spec, rollouts, show=_shown(tell, "Playing it out")
    )
    findings = [finding for finding in table.attrs["findings"] if finding != game.caveat]
    moves = json.loads(table.reset_index().to_json(orient="records"))
    return {"moves": moves, "findings": findings, "rollouts": rollouts, "objective": table.attrs["objective"]}


def review(tell: Tell, folder: Path, replay: Replay, judge: str, rollouts: int) -> Review:
    """The graph is sent ahead, while rollouts look into the greatest losses."""
    from durbar.experiments.strategy import reviewing
    from durbar.experiments.strategy.asking import Request

    game = _game_of(replay)
    request = Request(agent=allowed.agent_of(judge, game.game, folder).spec, rollouts=rollouts, seed=0)

    def marked(table: Any, is_finished: bool) -> Review:
        marks = marks_of(table, game, replay.actions)
        marks["findings"] = [finding for finding in marks["findings"] if finding != game.caveat]
        return Review(judge=judge, rollouts=rollouts, is_finished=is_finished, **marks)

    looked = reviewing.first_look(game.game, replay.actions, request, _shown(tell, "Judging each move"))
    tell({"early": marked(looked, is_finished=False)})
    confirmed = reviewing.confirmed(looked, game.game, replay.actions, request, _shown(tell, "Confirming blunders"))
    return marked(confirmed, is_finished=True)


def run_facts(tell: Tell, folder: Path, path: str) -> dict[str, Any]:
    run, variants = Run(inside(folder, path)), []
    for index, variant in enumerate(run.variants):
        game, agents = run.names(variant.label), [agent.name for agent in variant.agents]
        facts = {"label": variant.label, "seats": game.seat_names, "caveat": game.caveat}
        variants.append(facts | {"agents": agents, "games": run.games[index]})
    return {"variants": variants, "report": report_state(run.folder, is_run=True)}


def games_of_run(tell: Tell, folder: Path, path: str, wanted: Wanted) -> dict[str, Any]:
    games, count = find_games(Run(inside(folder, path)), wanted, _shown(tell, "Searching"))
    return {"games": games, "count": count}


def report(tell: Tell, folder: Path, path: str) -> None:
    write_report(inside(folder, path))
