"""The long work on a table or a run. Each job runs in a worker, and imports what only it needs."""

import json
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyspiel

from durbar.agents.agent import Agent
from durbar.engine.compiled import scramble
from durbar.engine.games import AnyGame
from durbar.experiments.progress import Show
from durbar.experiments.replay.file import Replay
from durbar.experiments.replay.film import marks_of
from durbar.experiments.replay.finding import Wanted, find_games
from durbar.experiments.storage.files import inside
from durbar.experiments.storage.runs import Run
from durbar.experiments.web import allowed
from durbar.experiments.web.library import REPORT
from durbar.experiments.web.table import Record, Review, deal, people_at
from durbar.experiments.web.workers import Tell

SECONDS_OF_MOVES, SECONDS_BETWEEN_NEWS = 0.25, 0.1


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


def _state(replay: Replay, length: int) -> tuple[AnyGame, pyspiel.State]:
    game = _game(replay.model_copy(update={"actions": []}).text)
    return game, game.after(replay.actions[:length])


def bots_moves(tell: Tell, folder: Path, record: Record) -> list[int]:
    """Up to a person's decision, or for a moment. Each move has a seed of its own, so the moment changes none."""
    (game, state), actions = _state(record.replay, len(record.replay.actions)), list[int]()
    until = time.monotonic() + SECONDS_OF_MOVES * (not game.draws_for_itself)  # there, search disturbs the next draw
    while not state.is_terminal() and (not actions or time.monotonic() < until):
        mover, legal, length = state.current_player(), state.legal_actions(), len(record.replay.actions) + len(actions)
        if len(legal) == 1:
            action = legal[0]
        elif mover in people_at(record):
            break
        elif mover < 0:
            action = deal(game, state, record.seed, length)
        else:
            agent = _agent(record.replay.agents[mover], game, folder)
            action = agent.bot(mover, scramble(~record.seed, length) >> 32).step(state.clone())
        state.apply_action(action)
        actions.append(action)
    return actions


def hint(tell: Tell, folder: Path, replay: Replay, at: int, agent: str, rollouts: int) -> dict[str, Any]:
    from durbar.experiments.strategy.advising import advise

    game, state = _state(replay, at)
    table = advise(
        state, allowed.agent_of(agent, game.game, folder).spec, rollouts, show=_shown(tell, "Playing it out")
    )
    findings = [finding for finding in table.attrs["findings"] if finding != game.caveat]
    return {"moves": json.loads(table.reset_index().to_json(orient="records")), "findings": findings}


def review(tell: Tell, folder: Path, replay: Replay, judge: str, rollouts: int) -> Review:
    """The graph is sent ahead, while rollouts look into the greatest losses."""
    from durbar.experiments.strategy import reviewing
    from durbar.experiments.strategy.advising import Request

    game = _state(replay, 0)[0]
    request = Request(agent=allowed.agent_of(judge, game.game, folder).spec, rollouts=rollouts, seed=0)

    def marked(table: Any, rollouts: int) -> Review:
        marks = marks_of(table, game.seat_names)
        marks["findings"] = [finding for finding in marks["findings"] if finding != game.caveat]
        return Review(judge=judge, rollouts=rollouts, **marks)

    looked = reviewing.first_look(game.game, replay.actions, request, _shown(tell, "Judging each move"))
    tell({"early": marked(looked, 0)})
    return marked(
        reviewing.confirmed(looked, game.game, replay.actions, request, _shown(tell, "Confirming blunders")), rollouts
    )


def run_facts(tell: Tell, folder: Path, path: str) -> dict[str, Any]:
    run, variants = Run(inside(folder, path)), []
    for index, variant in enumerate(run.variants):
        game, agents = run.names(variant.label), [agent.name for agent in variant.agents]
        facts = {"label": variant.label, "seats": game.seat_names, "caveat": game.caveat}
        variants.append(facts | {"agents": agents, "games": run.games[index]})
    return {"variants": variants, "has_report": (run.folder / REPORT).is_file()}


def games_of_run(tell: Tell, folder: Path, path: str, wanted: Wanted) -> dict[str, Any]:
    games, count = find_games(Run(inside(folder, path)), wanted, _shown(tell, "Searching"))
    return {"games": games, "count": count}


def report(tell: Tell, folder: Path, path: str) -> None:
    from durbar.experiments.report import write_report

    write_report(inside(folder, path))
