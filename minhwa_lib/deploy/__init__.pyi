from .training import FinalModels as FinalModels
