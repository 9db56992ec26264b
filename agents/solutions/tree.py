"""A small game with hidden hands, written out as a tree that OpenSpiel's C++ can walk.

C++ would ask a game in Python for its secrets through `make_py_observer`, which the game may lack, or which may say
something else than its `information_state_string`. It would also call back into Python at every step.
"""

from collections.abc import Iterator
from itertools import count

import pyspiel

from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError

SUM_TOLERANCE = 1e-6


def as_tree(game: AnyGame) -> pyspiel.Game:
    """By way of Gambit's text format. An action's name in the tree is its number in the game."""
    known: list[dict[str, int]] = [{}, {}]  # each seat's information states, numbered from 1
    numbers, totals = count(1), set[float]()

    def lines(state: pyspiel.State) -> Iterator[str]:
        if state.is_terminal():
            totals.add(sum(state.returns()))
            yield f't "" {next(numbers)} "" {{ {" ".join(f"{own:.17f}" for own in state.returns())} }}'
            return
        if state.is_chance_node():
            odds = dict(state.chance_outcomes())
            actions, total = list(odds), sum(odds.values())
            outcomes = " ".join(f'"{action}" {odds[action] / total:.17f}' for action in actions)
            yield f'c "" {next(numbers)} "" {{ {outcomes} }} 0'
        else:
            seat, actions = state.current_player(), state.legal_actions()
            number = known[seat].setdefault(state.information_state_string(seat), len(known[seat]) + 1)
            names = " ".join(f'"{action}"' for action in actions)
            yield f'p "" {seat + 1} {number} "" {{ {names} }} 0'
        for action in actions:
            yield from lines(state.child(action))

    text = "\n".join(['EFG 2 R "" { "0" "1" } ""', *lines(game.game.new_initial_state())])
    if max(totals) - min(totals) > SUM_TOLERANCE:
        raise InputError(
            f"{game.name} is declared zero-sum or constant-sum, but its returns add up to {min(totals):g} in one game "
            f"and {max(totals):g} in another; mend them, or declare GENERAL_SUM"
        )
    return pyspiel.load_efg_game(text)


def policy_at(tree: pyspiel.Game, policy: pyspiel.Policy, state: pyspiel.State) -> list[tuple[int, float]]:
    """What a policy for the tree does in that state of the game."""
    node = tree.new_initial_state()
    for action in state.history():
        node.apply_action(node.string_to_action(str(action)))
    return [(int(node.action_to_string(action)), odds) for action, odds in policy.get_state_policy(node)]
