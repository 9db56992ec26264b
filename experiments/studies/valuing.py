"""What each thing in a game is worth, by experiment: pairs of games on the same luck, with and without it."""

import math
from collections.abc import Iterator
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
from durbar.engine.loading.usercode import search_folders
from durbar.engine.ruleset import Ruleset
from durbar.experiments.cluster.filling import Part, fill
from durbar.experiments.hosting.parcel import Parcel
from durbar.experiments.report.result import WORTH
from durbar.experiments.storage.identity import agent_identity, game_identity
from durbar.experiments.strategy.asking import notices, with_findings
from durbar.experiments.studies import effects, players
from durbar.experiments.studies.effects import FIGURES, KEYS, MIN_PAIRS
from durbar.experiments.studies.study import Say, Study, open_study
from durbar.experiments.tournament.versions import with_stored_version

PAIRS, NETWORKS = "pairs", players.HOME  # subfolders
TRAINING_SECONDS = 80  # for each network
BATCH = 50  # games in a task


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
    # To the best that the game allows.
    is_open = agent == players.SHIPPED or bool(members and players.Players(players.SHIPPED).stands_for(agent))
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
        pairs = pd.concat(map(_stored_pairs, batches, map(study.folder.read_table, parts)), ignore_index=True)
        table, overall = effects.by_period(pairs, about.players), effects.overall(pairs)
        if agents[0].network:
            told.append(players.how_many(pairs["member"].nunique()))
        for member in agents:
            specs = {name: agent_identity(member).spec}
            study.note(about.spec, game_identity(about.game).spec, about.rules_version, specs)
        command = ["worth", request.game, "--agent", agent, "--games", BATCH * len(batches), "--seed", request.seed]
        facts = {"agent": name, "bans": levers.bans, "period": about.period_name}
        found = study.conclude(
            about,
            f"{about.spec} · {name}",
            effects.findings(table, overall, levers, about.period_name),
            {"table": table.set_index(KEYS), "overall": overall} | facts,
            [*told, *notices(agents[0])],
            [*command, "--members", members] if members else command,
        )
    return with_findings(table, found.conclusions, found.notices)


def _stored_pairs(batch: int, part: pa.Table) -> pd.DataFrame:
    """Pairs that name no member were all played by the first. Nor need they name their game."""
    pairs = pd.DataFrame({"member": 0, "game": math.nan, **part.to_pandas()})
    return pairs.assign(game=batch * BATCH + pairs["game"])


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
    simulations = parse_spec(request.agent).parameters.get("simulations")
    name = best.searching(simulations) if simulations and best.name else best.quickest(game)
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
        yield plain.pairs(("ban", ban, 0), seats, changed, slice(None)).assign(game=range(len(seats)))


def _gifts(ruleset: Any, player: Seat, seats: np.ndarray, random: np.random.Generator) -> Iterator[pd.DataFrame]:
    """Games are played to the start of each period in turn, and from there to the end with each gift and with none."""
    levers, states = ruleset.levers, copies(ruleset, ruleset.initial_state, len(seats))
    games = np.arange(len(seats))
    for period in count(1):
        waiting = seats if levers.at_own_turn else -1
        stopped = roll_out(
            ruleset, states, random.integers(2**62, size=len(seats)), [player], until=period, until_seats=waiting
        )
        states, seats, games = copied(states, ~stopped.is_over), seats[~stopped.is_over], games[~stopped.is_over]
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
                yield plain.pairs(("gift", name, period), takers[given], changed, given).assign(game=games[given])
