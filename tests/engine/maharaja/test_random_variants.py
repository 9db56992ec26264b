"""Any scenario that passes validation plays to its end.

With NUMBA_BOUNDSCHECK=1 these games also show that no index or stored number leaves its range.
"""

from collections import defaultdict

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st

from durbar.agents.playing.match import play_games
from durbar.agents.registry import load_agent
from durbar.engine import load_game
from durbar.engine.adapter.position import Position
from durbar.engine.inputs import InputError
from durbar.engine.kernel import CHANCE, TERMINAL
from durbar.engine.maharaja import state as limits

AGENTS = ["random", "heuristic", "baseline"]
SEATINGS = np.array([[0, 0, 0, 0], [1, 1, 1, 1], [0, 1, 2, 0], [1, 0, 0, 2]])
LOOKS = 200  # positions observed in a game


class Designer:
    """Draws up a valid component file. Half of its numbers are at one of their limits."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.turns = self.number(1, limits.MAX_TURNS)
        self.areas = self.names("Area", 1, limits.MAX_AREAS)
        self.foreign = self.names("Abroad", 0, limits.MAX_FOREIGN)
        self.seas = self.names("Sea", 0, limits.MAX_SEAS)
        self.nations = {
            name: {"name": name, "colour": self.one(limits.COLOURS), "counters": self.number(1, limits.MAX_ARMIES)}
            for name in self.names("Nation", 2, limits.MAX_NATIONS)
        }
        self.born = {}  # the turn, for heirs

    def number(self, least, most):
        return self.one([least, most, most, *self.rng.integers(least, most + 1, 3).tolist()])

    def chance(self, odds):
        return bool(self.rng.random() < odds)

    def one(self, options):
        return options[self.rng.integers(len(options))]

    def some(self, options):
        odds = self.one([0.1, 0.5, 1])
        return [option for option in options if self.chance(odds)]

    def names(self, kind, least, most):
        return [f"{kind} {number}" for number in range(self.number(least, most))]

    def award(self):
        return {"turns": self.some(range(1, self.turns + 1)), "points": self.number(0, 100) / 2}

    def links(self, names, degree):
        found = defaultdict(list)
        for index, name in enumerate(names):
            for other in names[:index]:
                if self.chance(degree / len(names)):
                    found[name].append(other)
                    found[other].append(name)
        return found

    def places(self, names):
        borders = self.links(names, self.one([1, 4, 4, len(names)]))
        return [
            {"name": name, "lat": self.number(-90, 90), "long": self.number(-180, 180), "borders": borders[name]}
            for name in names
        ]

    def board(self):
        areas, foreign, seas = self.places(self.areas), self.places(self.foreign), self.places(self.seas)
        straits, hiland = self.links(self.areas, 0.5), self.some(self.areas)
        for area in areas:
            area.update(region=self.one(["North", "South"]), terrain="hiland" if area["name"] in hiland else "plain")
            area.update(straits=straits[area["name"]], coasts=self.some(self.seas))
        for area in foreign:
            area["leads_into"] = [self.one(self.areas) for _ in range(self.number(1, 3))]
        for sea in seas:
            sea["east_edge"] = self.chance(0.5)
        return {"areas": areas, "foreign_areas": foreign, "seas": seas, "ganges": {"areas": self.some(self.areas[:5])}}

    def share(self, name):
        nation, takes = self.nations[name], self.one(["heartland", "any areas", "connected areas", "zone"])
        share = {"name": name, "takes": takes}
        if takes in ("heartland", "zone"):
            share["center"] = self.one(self.areas)
        if takes == "zone":
            center = self.number(0, nation["counters"])
            share.update(center_armies=center, neighbour_armies=self.number(0, nation["counters"] - center))
            share.update(minimum=self.number(0, nation["counters"]), excluding=self.some(self.areas))
        else:
            share["areas"] = self.number(0, self.one([4, limits.MAX_AREAS]))
        kin = [other for other, entry in self.nations.items() if entry["colour"] == nation["colour"] and other != name]
        return share | ({"joined_by": self.one(kin)} if kin and self.chance(0.5) else {})

    def events(self):
        """Up to half the nations are heirs. Each adds at most four steps, its parent's end included."""
        names, successions, breakups = list(self.nations), [], []
        unborn = self.rng.permutation(names)[: self.number(0, min(len(names) // 2, limits.MAX_EVENTS // 4))].tolist()
        parents = [name for name in names if name not in unborn]
        while unborn:
            event = {"turn": self.number(1, self.turns), "nation": self.one(parents)}
            heirs = [unborn.pop() for _ in range(self.number(1, min(len(unborn), 4)))]
            if len(heirs) == 1:
                armies = self.number(0, self.nations[heirs[0]]["counters"])
                fallback = {"fallback_area": self.one(self.areas), "fallback_armies": armies}
                successions.append({**event, "heir": heirs[0], **fallback})
            else:
                breakups.append({**event, "heirs": [self.share(heir) for heir in heirs]})
            self.born |= dict.fromkeys(heirs, event["turn"])
        return {"successions": successions, "breakups": breakups}

    def arrivals(self):
        found, odds = [], self.one([0.05, 0.2, 0.6])
        for name in self.nations:
            for turn in range(self.born.get(name, 1), self.turns + 1):
                if self.chance(odds):
                    place = self.one(["on map", *self.foreign, *self.seas])
                    size = {"armies": self.number(0, limits.MAX_ARMIES), "major": self.chance(0.4)}
                    found.append({"turn": turn, "nation": name, "place": place, **size})
        for number, index in enumerate(self.rng.permutation(len(found))[: limits.MAX_LEADERS]):
            found[index].update(leader=f"Leader {number}", leader_leaves=self.one(limits.LEAVING))
        return found

    def give_powers(self, leaders):
        overlords = list(self.nations)[::3]
        for name, nation in self.nations.items():
            nation.update(boats=self.award()["turns"], exit=self.award(), growth_marker=self.chance(0.2))
            if self.chance(0.3):
                nation.update(colonial=True, factories=self.number(0, limits.MAX_AREAS))
            if leaders:
                nation["bounty"] = {**self.award(), "leader": self.one(leaders)}
            if name not in overlords:
                nation["submission"] = {
                    "to": self.some(overlords),
                    "areas": self.number(0, limits.MAX_AREAS),
                    "overlord_areas": self.number(0, self.one([0, 4, limits.MAX_AREAS])),
                    "last_turn": self.number(1, limits.MAX_TURNS),
                    self.one(["forced", "any_time"]): self.chance(0.7),
                }

    def settle(self):
        founders = [nation for name, nation in self.nations.items() if name not in self.born]
        for area in self.some(self.areas):
            nation = self.one(founders)
            if len(nation.setdefault("starts_in", [])) < nation["counters"]:
                nation["starts_in"].append(area)

    def card(self, name):
        kinds = [*self.areas[:3], "Ganges", "plain", "hiland", "any"]
        clauses = [{"areas": self.some(kinds), "points": self.award()["points"]} for _ in range(2)]
        per_sea = self.award()["points"] if self.nations[name].get("colonial") else 0
        return {"nation": name, "turns": self.award()["turns"], "clauses": clauses, "per_sea": per_sea}

    def scenario(self):
        scenario = {"format_version": 1, "turns": self.turns, **self.board(), **self.events()}
        scenario["arrivals"] = self.arrivals()
        self.give_powers([arrival["leader"] for arrival in scenario["arrivals"] if "leader" in arrival])
        self.settle()
        return scenario | {"nations": list(self.nations.values()), "cards": list(map(self.card, self.nations))}

    def parameters(self):
        last_turn = self.number(0, self.turns) if self.chance(0.3) else 0
        return {"last_turn": last_turn, "ganges_bonus": self.number(0, 60), "arms": self.chance(0.5)}


def random_variant(seed):
    """None for a scenario in which nobody has anything to decide."""
    designer = Designer(seed)
    try:
        return load_game("maharaja", {"components": designer.scenario(), **designer.parameters()})
    except InputError as error:
        if "nobody has anything to decide" not in str(error):
            raise
        return None


def check_replay(ruleset, actions):
    position, decisions, stride = Position(ruleset), 0, len(actions) // LOOKS + 1
    for index, action in enumerate(actions.tolist()):
        if index % stride == 0:
            assert np.isfinite(position.observe(index % ruleset.players)).all()
            assert len(set(map(position.string, position.choices()))) == len(position.choices())
            if position.mover == CHANCE:
                assert sum(odds for _, odds in position.chance_outcomes()) == pytest.approx(1)
            else:
                assert len(position.choices()) > 1 and max(position.choices()) < ruleset.action_count
        if index % (50 * stride) == 0:
            assert ruleset.view(position.state)["question"] in ruleset.describe(position.state)
        decisions += position.mover != CHANCE
        position.apply(action)
    assert position.mover == TERMINAL
    assert decisions <= ruleset.max_decisions and len(actions) - decisions <= ruleset.max_chance_events


def check_endings(ruleset, played):
    forces, areas = played.states["nations"], ruleset.rules.area_count
    assert (played.periods == ruleset.rules.last_turn).all()
    assert (forces["armies"] >= 0).all() and (forces["armies"].sum(axis=2) == forces["total"]).all()
    assert (forces["total"] <= forces["limit"]).all()
    assert ((forces["armies"][..., :areas] > 0).sum(axis=1) <= 1).all()
    points = ruleset.table("nations", played.states)["points"]
    assert (points.reshape(len(forces), -1).sum(axis=1) == played.scores.sum(axis=1)).all()


def check_variant(game, seed):
    players = [load_agent(agent, game) for agent in AGENTS]
    seeds = np.random.default_rng(seed).integers(2**31, size=(len(SEATINGS), 5))
    played = play_games(
        game.ruleset, [agent.player for agent in players], SEATINGS, seeds[:, 0], seeds[:, 1:], record=1
    )
    check_endings(game.ruleset, played)
    check_replay(game.ruleset, played.actions[0])


@settings(
    max_examples=30,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],  # a smaller seed is no simpler a scenario
    suppress_health_check=[HealthCheck.too_slow],
)
@given(st.integers(0, 2**32))
def test_every_valid_scenario_plays_to_its_end(seed):
    game = random_variant(seed)
    assume(game is not None)
    check_variant(game, seed)
