"""Rewards as a component file writes them, such as "dice_any 1, upgrade" or "fame 2 per karma", and back again."""

import re

from durbar.engine.inputs import InputError, find, fold
from durbar.engine.rajas import state as s
from durbar.engine.rajas.state import ANY, CHAMBER_NAMES, COLOUR_NAMES, COUNTERS, Reward

DICE_WORDS = [f"dice_{colour}" for colour in (*COLOUR_NAMES, "any")]
# The largest number that each word takes, or 0 if it takes none. With these no track passes an Int16.
LIMITS = {"fame": 30, "money": 30, "karma": s.MAX_KARMA, **dict.fromkeys(DICE_WORDS, 3), "one_kind": 12}
LIMITS |= {"boat_move": s.MAX_SAIL, "boat_step": 0, "upgrade": 0, "assorted": 0, "chamber": 0, "nothing": 0}
MAX_PER_ITEM = 5
ANY_CHAMBER = (1 << s.CHAMBERS) - 2  # RG-43: all but the Great Mogul


def read_reward(text: str) -> Reward:
    listed, *counter = re.split(r"\s+per\s+", fold(text), maxsplit=1)
    items = [item.split() for item in listed.split(",")]
    if not all(items):
        raise InputError(f"cannot read the reward {text!r}; write it like 'money 3' or 'dice_any 1, upgrade'")
    words = [find("reward", item[0], LIMITS) for item in items]
    if len(set(words)) < len(words) or {"boat_step", "boat_move"} <= set(words):
        raise InputError(f"{text!r} names one reward twice; give it once")
    if len(words) > 1 and (counter or {"assorted", "one_kind", "chamber", "nothing"} & set(words)):
        raise InputError(f"{text!r}: 'per', assorted, one_kind, chamber and nothing stand alone; keep one reward")
    reward = Reward()
    for word, item in zip(words, items, strict=True):
        _add(reward, word, " ".join(item[1:]))
    if reward.dice[ANY] and sum(reward.dice) > reward.dice[ANY]:
        raise InputError(f"{text!r} mixes dice of any colour with dice of a fixed one; keep one sort")
    if counter:
        reward.per = 1 + COUNTERS.index(find("thing to count", counter[0], COUNTERS))
        counts_dice = any(reward.dice) and reward.per == s.PER_KARMA
        if not counts_dice and not (words[0] in ("fame", "money") and reward.fame + reward.money <= MAX_PER_ITEM):
            raise InputError(f"{text!r}: give fame or money of at most {MAX_PER_ITEM} per item, or dice per karma")
    return reward


def _add(reward: Reward, word: str, detail: str) -> None:
    limit, part = LIMITS[word], s.AT_ONCE_PART
    amount = int(detail) if re.fullmatch("[0-9]{1,3}", detail) else 0
    if limit and not 1 <= amount <= limit:
        raise InputError(f"{word} needs a number from 1 to {limit}, as in '{word} 2', not {detail!r}")
    if not limit and detail and word != "chamber":
        raise InputError(f"{word} takes nothing after it; remove {detail!r}")
    if word in ("fame", "money", "karma"):
        setattr(reward, word, amount)
    elif word in DICE_WORDS:
        part, reward.dice[DICE_WORDS.index(word)] = s.DICE_PART, amount
    elif word in ("boat_step", "boat_move"):
        part, reward.boat = s.BOAT_PART, amount or 1
    elif word == "chamber":
        named = detail and 1 << CHAMBER_NAMES.index(find("chamber", detail, CHAMBER_NAMES[1:]))
        part, reward.chambers = s.CHAMBER_PART, named or ANY_CHAMBER
    elif word in ("assorted", "one_kind"):
        reward.money, reward.markets, reward.per = 1, amount, s.PER_ONE_KIND if amount else s.PER_ASSORTED
    elif word == "upgrade":
        part = s.UPGRADE_PART
    reward.parts |= (word != "nothing") << part


def reward_string(reward: Reward) -> str:
    if reward.per >= s.PER_ASSORTED:
        return f"one_kind {reward.markets}" if reward.markets else "assorted"
    amounts = {"fame": reward.fame, "money": reward.money, "karma": reward.karma}
    amounts |= zip(DICE_WORDS, reward.dice, strict=True)
    items = [f"{word} {amount}" for word, amount in amounts.items() if amount]
    plain = {s.UPGRADE_PART: "upgrade", s.REROLL_PART: "reroll", s.YIELD_TILE_PART: "yield_tile"}
    items += [word for part, word in plain.items() if reward.parts >> part & 1]
    if reward.boat:
        items.append("boat_step" if reward.boat == 1 else f"boat_move {reward.boat}")
    if reward.chambers:
        named = f"chamber {CHAMBER_NAMES[reward.chambers.bit_length() - 1]}"
        items.append("chamber" if reward.chambers == ANY_CHAMBER else named)
    return (", ".join(items) or "nothing") + (f" per {COUNTERS[reward.per - 1]}" if reward.per else "")
