"""The games. Importing this package registers them with OpenSpiel."""

from durbar.engine.inputs import InputError
from durbar.engine.loading.positions import load_position, save_position
from durbar.engine.loading.registry import load_game, register
from durbar.engine.maharaja.game import Maharaja
from durbar.engine.ra.game import Ra
from durbar.engine.rajas.game import Rajas
from durbar.engine.script import Script
from durbar.engine.version import VERSION

__version__ = VERSION
__all__ = ["InputError", "Script", "load_game", "load_position", "register", "save_position"]

register(Ra)
register(Rajas)
register(Maharaja)
