from .api import Desk as Desk
from .notebook import live_explorer as live_explorer
