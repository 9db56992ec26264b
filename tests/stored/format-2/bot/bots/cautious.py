import random


class Cautious:
    def __init__(self, game, seat, seed, patience=4):
        self.random, self.patience = random.Random(seed), patience

    def step(self, state):
        moves = {state.action_to_string(action): action for action in state.legal_actions()}
        if "draw" in moves and sum(state.view()["lot"].values()) < self.patience:
            return moves["draw"]
        return state.legal_actions()[int(self.random.random() * len(moves))]
