"""A bot that passes each move to an engine in another language, over its standard input and output.

    durbar run --game connect_four --agent "outside:Engine(depth=6)" --agent mcts --games 100 --out runs/engine

For an engine of your own, change `program`, `script` and the two lines of the protocol in `step`.
"""

import random
import subprocess
from functools import cache


@cache
def start(*command):
    """One process serves every game of this worker. It ends when its input closes, as it does when the worker ends."""
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)


class Engine:
    def __init__(self, game, seat, seed, depth=4, program="node", script="engine.mjs"):
        """`script` is a parameter so that a run keeps a copy of it, and sends that to its workers."""
        self.command, self.depth, self.random = (program, script), depth, random.Random(seed)
        self.cpu_seconds = 0.0  # Durbar adds this to the time that it sees in its own process

    def step(self, state):
        engine = start(*self.command)
        try:
            print(self.depth, self.random.getrandbits(31), *state.history(), file=engine.stdin)
            if not (answer := engine.stdout.readline()):
                raise RuntimeError(f"the engine ended with status {engine.wait()}")
        except BaseException:  # also at the time limit: a late answer must not be taken for the next move's
            engine.kill()
            start.cache_clear()
            raise
        column, microseconds = map(int, answer.split())
        self.cpu_seconds += microseconds / 1e6
        return column
