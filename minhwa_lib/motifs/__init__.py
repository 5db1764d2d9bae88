"""Finding any motif in any collection: regions, their index, the glossary, queries, and learning from what is known.

`MotifIndex.build` indexes pictures. `ask`, `ask_like` and `learn` make a `Query`. `find` runs one, and `survey` many.
"""

from minhwa_lib.motifs.asking import ask, ask_like
from minhwa_lib.motifs.glossary import Glossary, Motif, load_glossary
from minhwa_lib.motifs.hits import LIKELY, Hits, Survey, find, survey
from minhwa_lib.motifs.index import MotifIndex
from minhwa_lib.motifs.known import Known
from minhwa_lib.motifs.learning import learn
from minhwa_lib.motifs.places import Occurrence
from minhwa_lib.motifs.query import Query, blend, load_queries, save_queries
from minhwa_lib.motifs.regions import Regions
from minhwa_lib.motifs.space import Space

__all__ = [
    "LIKELY", "Glossary", "Hits", "Known", "Motif", "MotifIndex", "Occurrence", "Query", "Regions", "Space", "Survey",
    "ask", "ask_like", "blend", "find", "learn", "load_glossary", "load_queries", "save_queries", "survey",
]  # fmt: skip
