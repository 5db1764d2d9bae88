from . import figures as figures
from .findings import Findings as Findings
from .painters import PainterViews as PainterViews
from .viewer.exhibition import Exhibition as Exhibition
from .viewer.widget import Explorer as Explorer
from .wording import counted as counted
from .wording import listed as listed
from .wording import title as title
