"""Measuring a training as it goes, within the time that is allowed for that."""

import math
import time
from collections import Counter

from durbar.agents.networks.checkpoint import Checkpoint
from durbar.agents.registry import load_agent
from durbar.engine.inputs import fold
from durbar.experiments.cluster.workers import Workers
from durbar.experiments.hosting.parcel import Parcel
from durbar.experiments.training.config import PAST
from durbar.experiments.training.evaluation import TELLING_GAMES, Match, Row, edge, measure
from durbar.experiments.training.pacing import EVALUATING
from durbar.experiments.training.plan import Plan

STREAM = 2  # of randomness
LEAST_SECONDS = 1.0  # for an opponent, at the end
PATIENCE = 10.0  # seconds beyond twice its time, after which an opponent's games are given up
CHEAP = 0.3  # the share of the time for `past`, beside another opponent's 1
SAYS = 1, 1 / 4, 1 / 16  # the shares of its sharpness with which search is checked
CHECK_GAMES, CHECKING = 20_000, 0.01  # and the games and the share of the time that each check may take


class Examiner:
    def __init__(self, plan: Plan, is_regular: bool = False) -> None:
        """With `is_regular` every opponent plays at every point, so that several seeds' curves can be averaged."""
        self.plan, self.settings, self._is_regular = plan, plan.config.evaluation, is_regular
        self._parcels = {name: Parcel(plan.game.game, [one], [plan.folder]) for name, one in plan.opponents.items()}
        self._spent = Counter[str]()
        self._game_seconds: dict[str, float] = {}  # as last measured
        # Games that the user counted, or against opponents that the user named for a run of rounds, are all played.
        self._is_timed = not plan.sets("evaluation", "games") and bool(
            plan.config.minutes or not plan.sets("evaluation", "opponents")
        )

    def examine(
        self, pool: Workers, network: Checkpoint, past: Checkpoint | None, seconds: float, is_last: bool
    ) -> list[Row]:
        """`seconds` is how long it has trained in this sitting. Any opponent but the first sits out until its share
        of that has saved up for enough games, and for good if it cannot finish one."""
        rows, names = list[Row](), self.settings.opponents
        shares = {name: CHEAP if fold(name) == PAST else 1 for name in names}
        for name in names:
            allowed = seconds * EVALUATING / 2 * shares[name] / sum(shares.values())
            left = max(allowed, LEAST_SECONDS) if is_last else allowed - self._spent[name]
            may_sit_out, each = self._is_timed and rows and not self._is_regular, self._game_seconds.get(name, 0)
            if may_sit_out and (math.isinf(each) if is_last else left <= TELLING_GAMES * each):
                continue
            match = self._match(name, network, past)._replace(patience=2 * left + PATIENCE if may_sit_out else 0)
            if row := self._measure(pool, name, match, left if self._is_timed else math.inf):
                rows.append({"opponent": name} | row)
        return rows

    def _measure(self, pool: Workers, name: str, match: Match, seconds: float) -> Row:
        started = time.monotonic()
        row = measure(pool, match, self.settings.games, seconds)
        spent = time.monotonic() - started
        self._spent[name] += spent  # type: ignore[assignment]
        self._game_seconds[name] = spent / row["games"] if row else math.inf
        return row

    def sound_sharpness(self, pool: Workers, network: Checkpoint) -> float:
        """Where playouts are mostly luck, they overrule a better policy. Search then gets less say, until it is no
        longer shown to lose to the policy alone."""
        search, seconds = self.plan.config.search, max(60 * self.plan.config.minutes * CHECKING, LEAST_SECONDS)
        for sharpness in (search.sharpness * share for share in SAYS):
            match = self._match(PAST, network.searching(sharpness=sharpness), network)
            played = measure(pool, match._replace(simulations=search.simulations), CHECK_GAMES, seconds)
            if edge(played, self.plan)[2] > 0:
                return sharpness
        return 0.0

    def telling(self, rows: list[Row]) -> list[Row]:
        """Without those that time cut too short to say anything."""
        return [row for row in rows if row["games"] >= min(TELLING_GAMES, self.settings.games)]

    def _match(self, name: str, network: Checkpoint, past: Checkpoint | None) -> Match:
        """Against its earlier self neither side searches. Before it has one, that is a player of random moves."""
        game, seed = self.plan.game.game, [self.plan.config.seed, STREAM]
        if name in self._parcels:
            return Match(self._parcels[name], network, None, self.settings.simulations, seed)
        return Match(Parcel(game, [load_agent("random", game)], [self.plan.folder]), network, past, 0, seed)
