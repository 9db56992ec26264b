"""One game, action by action: the chances to win, what each decision gave away, and what chance brought."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.playing.appraiser import Appraiser, Moves, appraiser_for, judged_by
from durbar.agents.playing.positions import AnyPosition, position_at
from durbar.engine.compiled import scramble
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError, validate
from durbar.engine.kernel import CHANCE
from durbar.experiments.hosting.trust import Consent
from durbar.experiments.progress import Show, part_of, show_progress
from durbar.experiments.replay.recover import open_game
from durbar.experiments.statistics.gaps import behind
from durbar.experiments.strategy.asking import (
    RESULT,
    Request,
    bounds_of,
    load_judge,
    notices,
    roll_moves,
    with_findings,
)
from durbar.experiments.wording import words

GREATEST, FEWEST = 5, 50  # so many losses get all the rollouts, and the rest share as many again, down to so few each
NAMED, MOMENTS = 5, 3  # the blunders and the strokes of luck that the findings name
COLUMNS = ["period", "seat", "action", "best", "loss", "points"]
CHECKED = ["checked", "checked_low", "checked_high"]
BLUNDER = 0.02  # the least loss that is worth the name, as a share of a win
TRIAL_STEPS, FEWEST_TRIALS, MOST_TRIALS = 20_000, 10, 200  # of random games, which show how much returns vary


def review(
    source: str | PathLike[str],
    game_id: int | None = None,
    agent: str = "net",
    *,
    rollouts: int = 1000,
    seed: int = 0,
    consent: Consent = False,
) -> pd.DataFrame:
    """Go through a replay file, or one game of a run. See `review_game`."""
    found = open_game(Path(source), game_id, consent)
    return review_game(found.game, found.actions, agent, rollouts=rollouts, seed=seed)


def review_game(
    game: pyspiel.Game, actions: Sequence[int], agent: str = "net", *, rollouts: int = 1000, seed: int = 0
) -> pd.DataFrame:
    """A row for each action: its `seat` (-1 for chance), `action`, the `best` one, the `loss` against that, and each
    seat's chance to win after it. `points` is the loss in its lead, which still counts once a seat's chance is gone.
    `luck` is the most that chance added for any seat, which is `lucky_seat`. A judge that plays for returns counts
    all this in those.

    Every loss of 2 points or more is then played out, the greatest `rollouts` times each. It gets a `checked` loss with
    an interval, and is a `blunder` if that confirms it. `attrs["findings"]` names the worst, and the luckiest moments.
    """
    request = validate(Request, {"agent": agent, "rollouts": rollouts, "seed": seed}, "")
    with show_progress("actions") as show:
        looked = first_look(game, actions, request, show)
    with show_progress("rollouts") as show:
        return confirmed(looked, game, actions, request, show)


def first_look(game: pyspiel.Game, actions: Sequence[int], request: Request, show: Show) -> pd.DataFrame:
    """The review by the agent's judgement alone."""
    if not len(actions):
        raise InputError("this game has no moves yet, so there is nothing to review; durbar advise takes its position")
    judge, seen = load_judge(request.agent, game), list[Moves | np.ndarray]()
    appraiser, positions = appraiser_for(judge), list(_positions(position_at(judge.about), actions))
    for _, turn in groupby(zip(positions, actions, strict=False), lambda step: step[0].mover):
        seen += _look_at(appraiser, list(turn), scramble(request.seed, len(seen)))
        show(len(seen), len(actions))
    seen.append(appraiser.results(positions[-1], request.seed))
    objective = judged_by(judge)
    results = [f"{RESULT[objective]}_{seat}" for seat in range(game.num_players())]
    table = pd.DataFrame(map(_row, positions, actions, seen, seen[1:]), columns=[*COLUMNS, *results])
    table.index = pd.RangeIndex(1, len(table) + 1, name="move")
    table.attrs |= {"objective": objective, "results": results, "least": BLUNDER * _stake(judge.about, objective)}
    changes = np.diff(table[results].to_numpy(float), axis=0, prepend=[_results_before(seen[0])])
    gains = changes * (table[["seat"]] == CHANCE).to_numpy()
    table["luck"], table["lucky_seat"] = gains.max(axis=1), np.where(gains.any(axis=1), gains.argmax(axis=1), CHANCE)
    table[CHECKED], table["blunder"] = np.nan, False
    lost = table.groupby("seat")[["loss", "points"]].sum(min_count=1).reindex(range(game.num_players()), fill_value=0.0)
    table.attrs["seats"] = {
        "given_away": lost["loss"].tolist(),
        "points_given_away": lost["points"].tolist(),
        "luck": gains.sum(axis=0).tolist(),
    }
    table.attrs["luckiest"] = table["luck"][table["luck"] > 0].nlargest(MOMENTS).index.tolist()
    return with_findings(table, _conclusions(table, judge, 0), notices(judge))


def _stake(game: AnyGame, objective: str) -> float:
    """What counts as much as a win. Between two equals that is two standard deviations, and so it is in returns."""
    if objective == "wins":
        return 1.0
    ends = (state for state in game.random_play(TRIAL_STEPS, FEWEST_TRIALS, MOST_TRIALS) if state.is_terminal())
    return 2 * float(np.std([game.standings(state)[0] for state in ends])) or 1.0


def _positions(position: AnyPosition, actions: Sequence[int]) -> Iterator[AnyPosition]:
    """Before each action, and after the last."""
    for number, action in enumerate(actions, 1):
        yield deepcopy(position)
        if action not in position.choices():
            raise InputError(f"action {number} of this replay, {action}, is illegal; the file has been altered")
        position.apply(action)
    yield position


def _look_at(appraiser: Appraiser, turn: list[tuple[AnyPosition, int]], seed: int) -> Sequence[Moves | np.ndarray]:
    if turn[0][0].mover == CHANCE:
        return [appraiser.results(position, seed) for position, _ in turn]
    return appraiser.compare([(position, position.choices().index(action)) for position, action in turn], seed)


def _results_before(seen: Moves | np.ndarray) -> np.ndarray:
    return seen.results[seen.best] if isinstance(seen, Moves) else seen


def _row(position: AnyPosition, action: int, seen: Moves | np.ndarray, following: Moves | np.ndarray) -> list[Any]:
    start = [position.period(), position.mover, position.string(action)]
    if not isinstance(seen, Moves):
        return [*start, "", 0.0, 0.0, *_results_before(following)]
    best, played = seen.best, position.choices().index(action)
    loss = max(seen.results[best, position.mover] - seen.results[played, position.mover], 0.0)
    points = np.maximum(seen.leads[best, position.mover] - seen.leads[played, position.mover], 0.0)
    return [
        *start,
        position.string(position.choices()[best if loss or points else played]),
        loss,
        points,
        *seen.results[played],
    ]


def confirmed(
    looked: pd.DataFrame, game: pyspiel.Game, actions: Sequence[int], request: Request, show: Show
) -> pd.DataFrame:
    """The rollouts had no part in picking the move or its better, so their intervals need no allowance for that."""
    table, judge = looked.copy(), load_judge(request.agent, game)
    positions = list(_positions(position_at(judge.about), actions))
    least = table.attrs["least"]
    costly = table["loss"][table["loss"] >= least].sort_values(ascending=False, kind="stable")
    suspects: list[int] = costly.index.tolist() if request.rollouts else []
    fewer = min(request.rollouts, max(FEWEST, request.rollouts * GREATEST // max(len(suspects) - GREATEST, 1)))
    for index, move in enumerate(suspects):
        position, part = positions[move - 1], part_of(show, index, len(suspects))
        best = next(choice for choice in position.choices() if position.string(choice) == table.at[move, "best"])
        seed, count = scramble(request.seed, -move), request.rollouts if index < GREATEST else fewer
        results, _ = roll_moves(judge, position, [best, actions[move - 1]], count, seed, part)
        table.loc[move, CHECKED] = list(behind(results, 0, bounds_of(results, table.attrs["objective"]))[1])
    table["blunder"] = (table["checked_low"] > 0) & (table["checked"] >= least)
    return with_findings(table, _conclusions(table, judge, request.rollouts), notices(judge))


def _conclusions(table: pd.DataFrame, judge: Agent, rollouts: int) -> list[str]:
    names, objective, findings = judge.about.seat_names, table.attrs["objective"], []

    def when(move: Any) -> str:
        return f"Action {move}, {judge.about.period_name} {table['period'][move]}"

    blunders = table[table["blunder"]].sort_values("checked", ascending=False)
    for move, row in blunders.head(NAMED).iterrows():
        cost = words.gained(objective, *row[CHECKED])
        blunder = f"{names[row['seat']]} blundered with {row['action']!r}"
        findings.append(f"{when(move)}: {blunder}. In rollouts, {row['best']!r} {cost}.")
    if len(blunders) > NAMED:
        findings.append(f"The table and the page mark {words.count(len(blunders) - NAMED, 'smaller blunder')} too.")
    if doubtful := int((table["checked"].notna() & ~table["blunder"]).sum()):
        findings.append(f"{words.count(doubtful, 'move')} looked costly, but rollouts did not confirm it.")
    elif not findings:
        findings.append("No blunder was found." if rollouts else "Without rollouts, no move is called a blunder.")
    for move, row in table.loc[table.attrs["luckiest"]].iterrows():
        worth = f"worth about {words.swing(objective, row['luck'])}"
        findings.append(f"{when(move)}: {row['action']!r} was lucky for {names[row['lucky_seat']]}, {worth}.")
    return findings
