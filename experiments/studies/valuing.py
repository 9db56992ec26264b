"""What each thing in a game is worth, by experiment: pairs of games on the same luck, with and without it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import Field

from durbar.agents.agent import Agent, compiled
from durbar.agents.playing.rollouts import Ends, Seat, copied, copies, roll_out
from durbar.agents.registry import load_agent, loads
from durbar.engine.compiled import at
from durbar.engine.games import AnyGame, playable
from durbar.engine.inputs import InputError, Schema, fold, naming, parse_spec, validate
from durbar.engine.levers import Levers
from durbar.engine.loading.usercode import search_folders
from durbar.engine.ruleset import Ruleset
from durbar.experiments.cluster.filling import Part, fill
from durbar.experiments.hosting.parcel import Parcel
from durbar.experiments.report.result import WORTH
from durbar.experiments.statistics.clusters import mean_of
from durbar.experiments.statistics.controls import explained
from durbar.experiments.statistics.estimates import Estimate, t_quantile
from durbar.experiments.statistics.members import across
from durbar.experiments.statistics.multiple import bonferroni
from durbar.experiments.storage.identity import agent_identity, game_identity
from durbar.experiments.strategy.asking import notices, with_findings
from durbar.experiments.studies import players
from durbar.experiments.studies.study import Say, Study, open_study
from durbar.experiments.tournament.versions import with_stored_version
from durbar.experiments.wording import words

PAIRS, NETWORKS = "pairs", players.HOME  # subfolders
TRAINING_SECONDS = 80  # for each network
BATCH = 50  # games in a task
MIN_PAIRS = 20  # for a row
KEYS, FIGURES = ["kind", "thing", "period"], ["win", "points"]
NEGLIGIBLE, CRIPPLING = 0.06, 0.5  # as shares of an even chance to win


class _Request(Schema):
    game: str
    agent: str
    games: int | None = Field(ge=MIN_PAIRS, le=10_000_000)
    seed: int = Field(ge=0, lt=2**63)


def worth(
    game: str,
    out: str | PathLike[str],
    agent: str = "net",
    games: int | None = None,
    workers: int | None = None,
    address: str | None = None,
    *,
    members: int | None = None,
    seed: int = 0,
    say: Say = lambda message: None,
) -> pd.DataFrame:
    """A row for each gift in each period, and for each ban, with `agent` in every seat. It writes `out/report.html`.

    `win` is the change in the seat's chance to win, and `points` in its lead over the others' mean, so both are below
    zero for the ban of a useful option. A `net` plays without search, unless its `simulations` are given. Plain `net`
    is a set of `members` networks, adapted to the variant or trained for the game if the shipped ones do not know it.
    """
    request = validate(_Request, {"game": game, "agent": agent, "games": games, "seed": seed}, "")
    with naming("game"):
        about = playable(request.game, folders=[Path.cwd()])
    if (levers := about.compiled().levers) is None:
        raise InputError(f"{about.name} lists no gifts or bans; give its ruleset `levers`")
    agent = with_stored_version(request.agent, about, Path(out))
    name = _unhurried(agent)
    is_open = agent == players.SHIPPED  # to the best that the game allows
    players.check_members(members, not is_open)
    with naming("agent"):
        player = loads(name, about) if is_open else load_agent(name, about.game, search_folders())
    if player and not player.runs_compiled:
        compiled(player)
    identity = {"the game": game_identity(about.game), "the agent": player and agent_identity(player), "seed": seed}
    with open_study(out, WORTH, identity, workers, address, PAIRS, NETWORKS) as study:
        if player and (not is_open or (not player.knows_variant and _has_begun_unadapted(study))):
            agents, told = [player], list[str]()
        else:
            name, agents, told = _good_players(about, study, request, members or players.full_set(about), say)
        batches = range(max(math.ceil((request.games or levers.games) / BATCH), len(agents)))
        parts = {f"{PAIRS}/{batch:06}.parquet": Part(BATCH, (batch,)) for batch in batches}
        fill(study.folder, _play_batch, [Parcel(about.game, agents), request.seed], parts, workers, address)
        # Pairs that name no member were all played by the first.
        pairs = pd.concat(pd.DataFrame({"member": 0, **study.folder.read_table(part).to_pandas()}) for part in parts)
        table = _table(pairs, about.players)
        if agents[0].network:
            told.append(players.how_many(pairs["member"].nunique()))
        for member in agents:
            specs = {name: agent_identity(member).spec}
            study.note(about.spec, game_identity(about.game).spec, about.rules_version, specs)
        command = ["worth", request.game, "--agent", agent, "--games", BATCH * len(batches), "--seed", request.seed]
        found = study.conclude(
            about,
            f"{about.spec} · {name}",
            _findings(table, levers, about.period_name),
            {"table": table.set_index(KEYS), "agent": name, "bans": levers.bans, "period": about.period_name},
            [*told, *notices(agents[0])],
            [*command, "--members", members] if members else command,
        )
    return with_findings(table, found.conclusions, found.notices)


def _unhurried(agent: str) -> str:
    spec = parse_spec(agent)
    is_plain_net = fold(spec.name) == players.SHIPPED and "simulations" not in map(fold, spec.parameters)
    return str(spec.changed(simulations=0)) if is_plain_net else agent


def _has_begun_unadapted(study: Study) -> bool:
    return (study.folder.path / PAIRS).exists() and not (study.folder.path / NETWORKS).exists()


def _good_players(
    game: AnyGame, study: Study, request: _Request, members: int, say: Say
) -> tuple[str, list[Agent], list[str]]:
    """Their name, the agents, and what the reader must know of them."""
    seconds = min(TRAINING_SECONDS, (request.games or math.inf) / players.GAMES_FOR_A_SECOND / members)
    effort = players.Effort(seconds, members, request.seed, "wins", may_solve=False)  # a solution knows of no gifts
    (best,) = players.good_players([game], study, [NETWORKS], effort, say)
    name = best.quickest(game)
    entries = best.entries(name, study.folder.path)
    return name, [load_agent(str(entry["spec"]), game.game) for entry in entries], list(best.notices)


def _play_batch(parcel: Parcel, seed: int, batch: int) -> pa.Table:
    """A row for each pair of games. The seat that is given something, or does without it, takes turns."""
    agent = parcel.agents[member := batch % len(parcel.agents)]
    ruleset, random = agent.about.compiled(), np.random.default_rng([seed, batch])
    seats = (batch * BATCH + np.arange(BATCH)) % ruleset.players
    pairs = [*_bans(ruleset, agent, seats, random), *_gifts(ruleset, Seat(agent), seats, random)]
    return pa.Table.from_pandas(pd.concat(pairs).assign(member=member), preserve_index=False)


class _Plain:
    """Games without the gift or ban: once on the luck that the changed games meet, and a few times on other luck."""

    def __init__(
        self, ruleset: Ruleset[Any, Any], player: Seat, states: Any, things: int, random: np.random.Generator
    ) -> None:
        # For a control that many treatments share, the root of their number is the best use of games.
        self.lucks, *others = random.integers(2**62, size=(1 + math.isqrt(things), len(states)))
        self.same, *rest = (
            _results(roll_out(ruleset, copied(states), luck, [player])) for luck in (self.lucks, *others)
        )
        self.control = self.same - np.mean(rest, axis=0)

    def pairs(self, key: tuple[str, str, int], seats: np.ndarray, changed: Ends, rows: Any) -> pd.DataFrame:
        places = np.arange(len(seats))
        figures = np.hstack([(_results(changed) - self.same[rows])[places, seats], self.control[rows][places, seats]])
        columns = [*FIGURES, *(f"{figure}_control" for figure in FIGURES)]
        return pd.DataFrame(dict(zip([*KEYS, *columns], [*key, *figures.T], strict=True)))


def _results(ends: Ends) -> np.ndarray:
    """By game, seat and figure."""
    players = ends.wins.shape[1]
    return np.stack([ends.wins, ends.leads * players / (players - 1)], axis=2)


def _bans(ruleset: Any, agent: Agent, seats: np.ndarray, random: np.random.Generator) -> Iterator[pd.DataFrame]:
    states, seatings = copies(ruleset, ruleset.initial_state, len(seats)), np.eye(ruleset.players, dtype=int)[seats]
    player = Seat(agent)
    plain = _Plain(ruleset, player, states, len(ruleset.levers.bans), random)
    for ban in ruleset.levers.bans:
        changed = roll_out(ruleset, copied(states), plain.lucks, [player, Seat(agent, ban)], seatings)
        yield plain.pairs(("ban", ban, 0), seats, changed, slice(None))


def _gifts(ruleset: Any, player: Seat, seats: np.ndarray, random: np.random.Generator) -> Iterator[pd.DataFrame]:
    """Games are played to the start of each period in turn, and from there to the end with each gift and with none."""
    levers, states = ruleset.levers, copies(ruleset, ruleset.initial_state, len(seats))
    for period in count(1):
        waiting = seats if levers.at_own_turn else -1
        stopped = roll_out(
            ruleset, states, random.integers(2**62, size=len(seats)), [player], until=period, until_seats=waiting
        )
        states, seats = copied(states, ~stopped.is_over), seats[~stopped.is_over]
        if not len(seats):
            return
        gifts, rolls = levers.gifts(ruleset), random.integers(2**62, size=len(seats))
        plain = _Plain(ruleset, player, states, len(gifts), random)
        for gift, (name, owner) in enumerate(gifts.items()):
            richer, takers = copied(states), seats if owner is None else np.full(len(seats), owner)
            records = (at(ruleset.state_type, richer.ctypes.data + row * richer.itemsize) for row in range(len(seats)))
            given = np.array(
                [
                    levers.give(one, ruleset.rules, int(seat), gift, int(roll))
                    for one, seat, roll in zip(records, takers, rolls, strict=True)
                ]
            )
            if given.any():
                changed = roll_out(ruleset, copied(richer, given), plain.lucks[given], [player])
                yield plain.pairs(("gift", name, period), takers[given], changed, given)


def _change(pairs: pd.DataFrame, figure: str) -> np.ndarray:
    """A change soon makes a game another game, and then its plain twin adds only noise. The control variate puts the
    other plain games in the twin's place, as far as that lessens the variance.
    """
    change = pairs[figure].to_numpy()
    return change - explained(change, -pairs[f"{figure}_control"].to_numpy())


def _table(pairs: pd.DataFrame, players: int) -> pd.DataFrame:
    lines, groups = [], [group for group in pairs.groupby(KEYS, sort=False) if len(group[1]) >= MIN_PAIRS]
    for key, rows in groups:
        wins, points = (_change(rows, figure) for figure in FIGURES)
        by_member = [wins[places] for places in rows.groupby("member").indices.values()]
        win = across([mean_of(own, (-1, 1)) for own in by_member if len(own) > 1])
        lines.append([*key, *win.clipped(), points.mean(), len(rows), *_for_all(win, len(groups))])
    table = pd.DataFrame(lines, columns=[*KEYS, "win", "ci_low", "ci_high", "points", "games", "least", "most"])
    table = table.sort_values(["kind", "period", "win"], ascending=[False, True, False], ignore_index=True)
    return table.assign(flag=_flags(table, 1 / players)).drop(columns=["least", "most"])


def _for_all(win: Estimate, rows: int) -> tuple[float, float]:
    """Bounds that hold for so many rows at once. The doubt about the members grows as much as that about the games."""
    level = bonferroni(rows)
    stretch = t_quantile(math.inf, level) / t_quantile(math.inf)
    return replace(win, least_reach=stretch * win.least_reach).interval(level)


def _flags(table: pd.DataFrame, even: float) -> np.ndarray:
    """Among hundreds of rows some stand out by luck, so those that do go by bounds that hold for all rows at once."""
    is_gift, low, high = table["kind"] == "gift", table["least"], table["most"]
    usual = table["win"].abs().groupby([table["kind"], table["period"]]).transform("median")
    flags = {
        "dominant": np.where(is_gift, low > np.maximum(2 * usual, NEGLIGIBLE * even), high < -CRIPPLING * even),
        "useless": np.maximum(-table["ci_low"], table["ci_high"]) < NEGLIGIBLE * even,
        "harmful": np.where(is_gift, high < 0, low > 0),
    }
    return np.select(list(flags.values()), list(flags), "")


def _findings(table: pd.DataFrame, levers: Levers, period_name: str) -> list[str]:
    sentences = {
        ("gift", "dominant"): "Worth over twice the period's usual gift",
        ("gift", "useless"): "Worth next to nothing",
        ("gift", "harmful"): "Harmful to receive",
        ("ban", "dominant"): "A seat loses over half its wins without",
        ("ban", "useless"): "A seat loses next to nothing without",
        ("ban", "harmful"): "This agent does better without",
    }
    findings = []
    for (kind, flag), sentence in sentences.items():
        rows = table[(table["kind"] == kind) & (table["flag"] == flag)]
        named = [
            f"{thing} ({period_name} {', '.join(map(str, periods))})" if kind == "gift" else levers.bans[str(thing)]
            for thing, periods in rows.groupby("thing", sort=False)["period"]
        ]
        if named:
            findings.append(f"{sentence}: {words.listed(named)}.")
    return findings or ["These games show nothing to be dominant or useless; more games would narrow the intervals."]
