"""A bot for the Maharaja study."""

import pyspiel

from durbar.agents import make_agent


class RandomOpening:
    """The network, except that one nation's moves on the first turn are random. Its battles are fought as usual."""

    def __init__(self, game: pyspiel.Game, seat: int, seed: int, nation: str, member: int = 0) -> None:
        self.net = make_agent(f"net(member={member},simulations=0)", game, seat, seed)
        self.random = make_agent("random", game, seat, seed)
        self.nation, self.is_opening = nation, True

    def step(self, state: pyspiel.State) -> int:
        if self.is_opening:
            view = state.view()
            self.is_opening = view["turn"] == 1
            if self.is_opening and view["nation"] == self.nation and view["stage"] in ("origin", "size", "step"):
                return self.random.step(state)
        return self.net.step(state)
