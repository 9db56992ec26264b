"""A game small enough to solve on paper.

Chance names a thief and one of four vaults. The thief either gambles, and wins 3 times in 5 (or else the next seat
does), or dials three digits in three consecutive moves. Vault v opens to v, v + 1, v + 2 (mod 3), except vault 3, which
is jammed. The right code wins; with any other, the seat before the thief wins.
"""

from durbar.engine.compiled import Array, Bool, Float32, Int8, Record, array, entry, rule
from durbar.engine.kernel import CHANCE, TERMINAL
from durbar.engine.ruleset import Parameters, Ruleset

DIGITS, GAMBLE, VAULTS, JAMMED, ODDS = 3, 3, 4, 3, 0.6
DEALING, DIALLING, GAMBLING, OVER = range(4)


class Rules(Record):
    players: Int8


class State(Record):
    phase: Int8
    thief: Int8
    vault: Int8
    dialled: Int8
    wrong: Bool
    winner: Int8


class Observation(Record):
    thief: Array[Float32] = array(4)
    step: Array[Array[Float32]] = array(VAULTS, DIGITS + 1)
    wrong: Float32


@entry
def set_up(state: State, rules: Rules) -> None:
    state.winner = -1


@rule
def mover(state: State) -> int:
    return state.thief if state.phase == DIALLING else TERMINAL if state.phase == OVER else CHANCE


@entry
def to_move(state: State, rules: Rules) -> int:
    return mover(state)


@entry
def legal_actions(state: State, rules: Rules, actions: Array[int]) -> int:
    for action in range(GAMBLE + 1):
        actions[action] = action
    return DIGITS + (state.dialled == 0)


@entry
def chance_outcomes(state: State, rules: Rules, outcomes: Array[int], odds: Array[float]) -> int:
    count = VAULTS * rules.players if state.phase == DEALING else 2
    for outcome in range(count):
        outcomes[outcome] = outcome
        odds[outcome] = 1 / count if state.phase == DEALING else 1 - ODDS if outcome else ODDS
    return count


@entry
def apply(state: State, rules: Rules, action: int) -> int:
    if state.phase == DEALING:
        state.phase, state.thief, state.vault = DIALLING, action // VAULTS, action % VAULTS
    elif state.phase == GAMBLING:
        state.phase, state.winner = OVER, (state.thief + action) % rules.players
    elif action == GAMBLE:
        state.phase = GAMBLING
    else:
        state.wrong = state.wrong or state.vault == JAMMED or action != (state.vault + state.dialled) % DIGITS
        state.dialled += 1
        if state.dialled == DIGITS:
            state.phase, state.winner = OVER, (state.thief + rules.players - state.wrong) % rules.players
    return mover(state)


@entry
def standings(state: State, rules: Rules, scores: Array[float], ranks: Array[int]) -> None:
    for seat in range(rules.players):
        scores[seat], ranks[seat] = seat == state.winner, 2 - (seat == state.winner)


@entry
def period(state: State, rules: Rules) -> int:
    return 1


@entry
def observe(state: State, rules: Rules, observer: int, seen: Observation) -> None:
    seen.thief[(state.thief + rules.players - observer) % rules.players] = seen.step[state.vault][state.dialled] = 1
    seen.wrong = state.wrong


class VaultParameters(Parameters):
    players: int = 3


class Vault(Ruleset):
    name, title, version, player_counts, period_name = "vault", "Vault", 1, range(2, 5), "turn"
    parameter_type, state_type, observation_type = VaultParameters, State, Observation
    set_up, to_move, legal_actions, chance_outcomes = set_up, to_move, legal_actions, chance_outcomes
    apply, standings, period, observe = apply, standings, period, observe
    action_count, outcome_count, max_decisions, max_chance_events = 4, 16, 3, 2

    def __init__(self, given):
        super().__init__(given)
        self.rules = Rules(players=self.players)

    def action_string(self, state, action):
        return "gamble" if action == GAMBLE else f"dial {action}"

    def outcome_string(self, state, outcome):
        return f"outcome {outcome}"

    def describe(self, state):
        return str(self.view(state))

    def view(self, state):
        return {name: getattr(state, name) for name, _ in State._fields_}


def dealt(game, thief, vault):
    state = game.new_initial_state()
    state.apply_action(thief * VAULTS + vault)
    return state
