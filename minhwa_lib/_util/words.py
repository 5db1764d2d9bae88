"""Counts and lists in a sentence."""

from collections.abc import Iterable


def counted(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun.

    Parameters
    ----------
    number
        How many there are.
    noun, plural
        The singular, and the plural if it is not made with an s.

    Examples
    --------
    >>> counted(1, "work"), counted(1200, "class", "classes")
    ('1 work', '1,200 classes')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], most: int | None = None) -> str:
    """Items with commas and a last "and", or "none".

    Parameters
    ----------
    items
        What to list.
    most
        How many to name. The rest are counted.

    Examples
    --------
    >>> listed("abc"), listed("abcd", most=2), listed([])
    ('a, b and c', 'a, b and 2 more', 'none')
    """
    names = [str(item) for item in items] or ["none"]
    if most is not None and len(names) > most:
        names[most:] = [f"{len(names) - most:,} more"]
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def short(text: object, width: int = 34) -> str:
    """Text cut to a width, with an ellipsis.

    Parameters
    ----------
    text
        Anything that can be printed.
    width
        The most characters to keep.

    Examples
    --------
    >>> short("Tiger and magpie", 8)
    'Tiger a…'
    """
    text = str(text)
    return text if len(text) <= width else f"{text[: width - 1]}…"
