from .indexing import write_search_index as write_search_index
from .training import FinalModels as FinalModels
