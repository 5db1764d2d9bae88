"""The errors that users see as a message rather than a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Something the user supplied is wrong. Each line names one problem: the file, the cause and the likely fix."""


class UnsupportedError(InputError):
    """The collection lacks what a step needs. The message says how to supply it; a chapter shows it and goes on."""


class ChapterError(Exception):
    """A chapter, or the rendering of the book, raised an error."""


def suggest(name: str, known: Iterable[str]) -> str:
    """The closest known name as a question, or else all of them."""
    names = list(known)
    close = get_close_matches(name, names, n=1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(names)}"
