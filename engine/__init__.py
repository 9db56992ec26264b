"""The games. Importing this package registers them with OpenSpiel."""

from durbar.engine.inputs import InputError
from durbar.engine.maharaja.game import Maharaja
from durbar.engine.openspiel import register
from durbar.engine.ra.game import Ra
from durbar.engine.rajas.game import Rajas
from durbar.engine.registry import load_game

__all__ = ["InputError", "load_game", "register"]

register(Ra)
register(Rajas)
register(Maharaja)
