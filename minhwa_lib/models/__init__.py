"""Estimators: settings in the constructor, arrays in, and no files."""

import lazy_loader

# The names in __init__.pyi are imported on first use, so that no command pays for PyTorch unless it needs it.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
