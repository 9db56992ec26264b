"""What a network reads of a game that has no compiled rules: a seat's tensor, or else its strings.

Its inputs are what the seat sees, the number that each one-hot run in that stands for, what each of a few moves would
do, and three slots for each seat: whether it moves, its lead so far, and whether it is the observer.

Effects are known only at a decision. A position that a move leads to is given those of that decision, in inputs of
their own, since an offer that was passed up may come round again.
"""

import random
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pyspiel
from open_spiel.python.observation import INFO_STATE_OBS_TYPE, make_observation

from durbar.agents.networks.text import MANY_VALUES, QUIET, TextReader, Vocabulary, fit_vocabulary
from durbar.engine.conformance.screening import require_honest
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError, Schema
from durbar.engine.loading.registry import running

Source = Literal[
    "information_state_tensor", "observation_tensor", "information_state_string", "observation_string", "text"
]
PROBE_STEPS, FEWEST_PROBES = 8000, 4  # the actions and the games of random play that a reading is fitted on
SHORTEST_RUN = 8
SLOTS = 3
MOST_HINTED, HINT_VOLUME = 16, 4


class Reading(Schema):
    source: Source
    size: int  # of what the seat sees
    vocabulary: Vocabulary | None = None
    runs: list[tuple[int, int]] = []  # noqa: RUF012
    is_shared: bool = False  # every seat sees the same, so seats are counted from seat 0
    shows_leads: bool = False  # there are points on the way, and every seat knows them
    shows_effects: bool = False  # its policy is told what each move would do at once
    takes_wins: bool = False  # see `Judge`
    hinted: int = 0  # the actions whose effects are inputs too
    quiet: list[int] = []  # many flags, turned down so as not to drown the points  # noqa: RUF012

    def width(self, players: int) -> int:
        return self.size + len(self.runs) + 2 * self.hinted + SLOTS * players

    def plain(self) -> "Reading":
        """The tensor as it is, with seats counted from the observer's."""
        return Reading(source=self.source, size=self.size, shows_leads=self.shows_leads, takes_wins=self.takes_wins)

    def names(self, seen: Sequence[str], actions: Sequence[str], players: int) -> list[str]:
        """Of all its inputs, given those of what a seat sees and of the actions."""
        runs = [f"place among {seen[start]}" for start, _ in self.runs]
        effects = [f"{when} effect of {action}" for when in ("own", "past") for action in actions[: self.hinted]]
        return [*seen, *runs, *effects, *(f"slot {slot}" for slot in range(SLOTS * players))]

    def moved(self, old: Sequence[str], new: Sequence[str], actions: int) -> "Reading":
        """For a variant in which what a seat sees has the `new` names. Each input stays as loud as it was."""
        quiet = {name for name, volume in zip(old, self.volumes(), strict=True) if volume < 1}
        places = {name: place for place, name in enumerate(new)}
        starts = ((places.get(old[start], 0), old[start : start + length]) for start, length in self.runs)
        changes = {
            "size": len(new),
            "runs": [(start, len(run)) for start, run in starts if new[start : start + len(run)] == run],
            "quiet": [place for place, name in enumerate(new) if name in quiet],
            "hinted": self.hinted and min(actions, MOST_HINTED),
        }
        return self.model_copy(update=changes)

    def volumes(self) -> np.ndarray:
        """What each input that the seat sees is multiplied by."""
        found = np.ones(self.size, np.float32)
        for start, length in self.runs:
            found[start : start + length] = QUIET if length >= MANY_VALUES else 1
        found[self.quiet] = QUIET
        return found


def source_of(game: AnyGame) -> Source:
    """Where something is hidden, what a seat recalls may matter. Elsewhere the position is all."""
    recalled: list[Source] = ["information_state_tensor", "information_state_string"]
    observed: list[Source] = ["observation_tensor", "observation_string"]
    first, second = (recalled, observed) if game.hidden_information else (observed, recalled)
    for source in first[0], second[0], first[1]:
        if game.provides(source) and not _is_suspect(game, source):
            return source
    if not game.hidden_information and _has_text(game):
        return "text"
    if game.provides(second[1]):
        return second[1]
    wanted = "an information_state_string" if game.hidden_information else "a __str__"
    raise InputError(f"{game.name} does not say what a seat sees, so there is nothing to learn from; give it {wanted}")


def _is_suspect(game: AnyGame, source: Source) -> bool:
    """A stock tensor that shows more than its string. A user's is refused instead, since its author can mend it."""
    try:
        require_honest(game, reads_tensor=source.endswith("tensor") and not game.code)
    except InputError:
        return True
    return False


def size_now(game: AnyGame, reading: Reading) -> int:
    """Of what a seat sees in this game, which may be another variant than the reading was fitted on; 0 for nothing."""
    if reading.source != source_of(game):
        return 0
    return reading.size if reading.vocabulary else int(_observation(game, reading.source).tensor.size)


def _has_text(game: AnyGame) -> bool:
    state = type(game.game.new_initial_state())
    return game.is_native or state.__str__ is not pyspiel.State.__str__


def fit_reading(game: AnyGame) -> Reading:
    """The same for every training, since it follows from seeded random games."""
    source, is_open = source_of(game), not game.hidden_information
    with running(game.name):
        probe = _probe(game, source)
    shows_leads = probe.has_leads and (is_open or game.points_are_public)
    shows_effects = probe.has_leads and is_open and not game.draws_for_itself
    has_chance = game.kind.chance_mode != pyspiel.GameType.ChanceMode.DETERMINISTIC
    reading = Reading(
        source=source,
        size=0,
        is_shared=probe.is_shared,
        shows_leads=shows_leads,
        shows_effects=shows_effects,
        takes_wins=is_open and not has_chance and game.is_native,  # in Python, trying every move is too dear
        hinted=probe.actions if shows_effects and probe.actions <= MOST_HINTED else 0,
    )
    if not source.endswith("tensor"):
        vocabulary = fit_vocabulary(probe.seen)
        return reading.model_copy(update={"size": len(vocabulary.inputs), "vocabulary": vocabulary})
    tensors, observation = np.array(probe.seen), _observation(game, source)
    quiet = _flags(tensors, observation) if shows_leads else []
    return reading.model_copy(update={"size": tensors.shape[1], "runs": _runs(tensors, observation), "quiet": quiet})


class _Probe(NamedTuple):
    seen: list[Any]  # by seats, at decisions
    is_shared: bool
    has_leads: bool  # somebody scores before the end
    actions: int  # one more than the highest that was legal


def _probe(game: AnyGame, source: Source) -> _Probe:
    generator, look = random.Random(0), _looker(game, source)
    seen, is_shared, has_leads, highest = [], not game.hidden_information, False, 0
    for state in (one for one in game.random_play(PROBE_STEPS, FEWEST_PROBES) if one.current_player() >= 0):
        seat = generator.choice([state.current_player(), generator.randrange(game.players)])
        found = look(state, seat)
        seen.append(found if isinstance(found, str) else found.astype(np.float16))
        is_shared = is_shared and np.array_equal(np.array(found), look(state, (seat + 1) % game.players))
        has_leads = has_leads or any(game.scores(state))
        highest = max(highest, *state.legal_actions())
    if not seen:
        raise InputError(f"no seat ever has a move in {game.name}, so there is nothing to learn")
    return _Probe(seen, is_shared, has_leads, highest + 1)


def _runs(tensors: np.ndarray, observation: Any) -> list[tuple[int, int]]:
    """The start and length of each long row of the tensor that never holds more than a single 1."""
    runs, start = [], 0
    for part in observation.dict.values():
        length = part.shape[-1] if part.ndim else 1
        for first in range(start, start + part.size, length) if length >= SHORTEST_RUN else ():
            row = tensors[:, first : first + length]
            if np.isin(row, (0, 1)).all() and row.sum(axis=1).max() == 1:
                runs.append((first, length))
        start += part.size
    return runs


def _flags(tensors: np.ndarray, observation: Any) -> list[int]:
    """The inputs that are only ever 0 or 1, in the large parts of a tensor that has several."""
    sizes = [part.size for part in observation.dict.values()]
    is_in_large_part = np.repeat(np.greater_equal(sizes, MANY_VALUES), sizes) & (len(sizes) > 1)
    return np.flatnonzero(is_in_large_part & np.isin(tensors, (0, 1)).all(axis=0)).tolist()


def _observation(game: AnyGame, source: Source) -> Any:
    return make_observation(game.game, INFO_STATE_OBS_TYPE if source == "information_state_tensor" else None)


def _looker(game: AnyGame, source: Source) -> Callable[[pyspiel.State, int], np.ndarray | str]:
    """A tensor holds only until the next look."""
    if source == "text":
        return lambda state, seat: str(state)
    if source.endswith("string"):
        return lambda state, seat: getattr(state, source)(seat)
    observation = _observation(game, source)
    fill, tensor = observation.set_from, observation.tensor
    return lambda state, seat: fill(state, seat) or tensor


class Reader:
    def __init__(self, game: AnyGame, reading: Reading) -> None:
        self.reading, self.players, self.width = reading, game.players, reading.width(game.players)
        self._look = _looker(game, reading.source)
        self._text = TextReader(reading.vocabulary) if reading.vocabulary else None
        self._volumes = reading.volumes()
        self._places = np.zeros((reading.size, len(reading.runs)), np.float32)
        for index, (start, length) in enumerate(reading.runs):
            self._places[start : start + length, index] = np.arange(length)

    def effects(self, actions: np.ndarray, hints: np.ndarray) -> np.ndarray:
        """As inputs, with a column for each action."""
        found = np.zeros((len(hints), self.reading.hinted), np.float32)
        index, moves = np.nonzero((hints != 0) & (actions < self.reading.hinted))
        found[index, actions[index, moves]] = HINT_VOLUME * hints[index, moves]
        return found

    def add_effects(self, rows: np.ndarray, effects: np.ndarray, *, are_past: bool) -> None:
        start = self.reading.size + len(self.reading.runs) + are_past * self.reading.hinted
        rows[:, start : start + self.reading.hinted] = effects

    def firsts(self, seats: np.ndarray) -> np.ndarray:
        """The seat from which each observer's inputs and values count."""
        return 0 * seats if self.reading.is_shared else seats

    def read(
        self, states: Sequence[pyspiel.State], seats: np.ndarray, movers: np.ndarray, leads: np.ndarray
    ) -> np.ndarray:
        """A row for each state, as its one of `seats` sees it. `leads` are by seat."""
        size, players, look = self.reading.size, self.players, self._look
        rows, index = np.zeros((len(states), self.width), np.float32), np.arange(len(states))
        if self._text:
            self._text.read(list(map(look, states, seats.tolist())), rows)  # type: ignore[arg-type]
        else:
            for row, state, seat in zip(rows[:, :size], states, seats.tolist(), strict=True):
                row[...] = look(state, seat)
        slots = rows[:, -SLOTS * players :]
        if self.reading.runs:
            rows[:, size : size + len(self.reading.runs)] = rows[:, :size] @ self._places
        if self.reading.runs or self.reading.quiet:
            rows[:, :size] *= self._volumes
        firsts = self.firsts(seats)
        slots[index, (movers - firsts) % players] = 1
        slots[:, players:-players] = leads[index[:, None], (firsts[:, None] + np.arange(players)) % players]
        slots[index, 2 * players + seats] = 1
        return rows
