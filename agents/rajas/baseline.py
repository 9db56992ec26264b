"""The one-move-greedy player: it takes the action that leads to the most margin by the end of this turn.

It tries every way to finish the turn, counts an odd unit of money as half a point, and breaks ties by the dice, karma,
upgrades and workers that it would have, and then at random.
"""

from durbar.agents.rajas.knowledge import MAX_LEGAL, Knowledge
from durbar.engine.compiled import Array, Int64, Record, address_of, array, copy, entry, rule
from durbar.engine.kernel import CHANCE, Kernel, apply, legal_actions, sample_chance
from durbar.engine.rajas import state as s
from durbar.engine.rajas.scoring import upgrades_made
from durbar.engine.rajas.state import Player, Rules, State
from durbar.engine.randomness import Random, below

# Of the choices that branch, and of the lines tried after one action. Only odd component files come near these.
MAX_DEPTH, MAX_LINES = 16, 50_000


class Branch(Record):
    state: State
    actions: Array[Int64] = array(MAX_LEGAL)
    untried: Int64


class Line(Record):
    branches: Array[Branch] = array(MAX_DEPTH + 1)


@entry
def baseline(state: State, rules: Rules, knowledge: Knowledge, actions: Array[int], count: int, random: Random) -> int:
    line, best, chosen, ties = Line(), -1, 0, 0
    for index in range(count):
        line.branches[0].actions[0], line.branches[0].untried = actions[index], 1
        copy(line.branches[0].state, state)
        gain = best_finish(knowledge.game, line, random)
        if gain >= best:
            ties = ties + 1 if gain == best else 1
            best, chosen = gain, index if below(random, ties) == 0 else chosen
    return actions[chosen]


@rule
def best_finish(game: Kernel, line: Line, random: Random) -> int:
    """A depth-first search through the rest of the turn, from the first branch."""
    seat, depth, best = line.branches[0].state.seat, 0, 0
    for _ in range(MAX_LINES):
        if depth < 0:
            break
        branch, after = line.branches[depth], line.branches[depth + 1]
        if not branch.untried:
            depth -= 1
            continue
        branch.untried -= 1
        copy(after.state, branch.state)
        play_to_next_branch(game, after, branch.actions[branch.untried], random)
        if after.untried and depth + 1 < MAX_DEPTH:
            depth += 1
        else:
            best = max(best, holdings(after.state.players[seat]))
    return best


@rule
def play_to_next_branch(game: Kernel, branch: Branch, action: int, random: Random) -> None:
    """Play on through chance, and through the choices that cannot change the margin: dice to take, and upgrades."""
    state, address, seat = branch.state, address_of(branch.state), branch.state.seat
    branch.untried = 0
    while True:
        mover = apply(game, address, action)
        if state.seat != seat or state.phase == s.TURN or state.phase == s.OVER:
            return
        if mover == CHANCE:
            action = sample_chance(game, address, random)
            continue
        count = legal_actions(game, address, branch.actions)
        if state.phase <= s.TURNING_TILE or s.SAILING <= state.phase <= s.OFFERED_BONUS:
            branch.untried = count
            return
        action = branch.actions[count - 1]


@rule
def holdings(player: Player) -> int:
    kept = player.hand.size + player.hand.karma + upgrades_made(player) + player.workers
    return 100 * (2 * player.fame + player.money) + kept
