"""Preparing a notebook's kernel for a chapter."""

import re
import warnings
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

from IPython import get_ipython
from IPython.display import display

from minhwa_lib._util.errors import InputError, UnsupportedError, suggest
from minhwa_lib.report import figures
from minhwa_lib.report.workspace import SHARED_PARAMETERS

STYLE = Path(__file__).with_name("page.css")


def show(markup: str, kind: str = "") -> None:
    """Show markup that the caller has already escaped."""
    display({"text/html": f'<div class="minhwa {kind} tex2jax_ignore mathjax_ignore">{markup}</div>'}, raw=True)


def show_note(text: str, kind: str = "") -> None:
    show("<p>" + re.sub("`([^`]+)`", r"<code>\1</code>", escape(text)) + "</p>", f"note {kind}")


def _refuse_unknown_parameters(namespace: Mapping[str, Any]) -> None:
    """Papermill only warns of a misspelt name. It runs the defaults, then its own values, then the present cell."""
    match namespace.get("In"):
        case [_, defaults, given, _] if given.startswith("# Parameters\n"):
            known, named = (re.findall(r"^(\w+) =", cell, re.M) for cell in (defaults, given))
            for name in sorted(set(named) - {*known, *SHARED_PARAMETERS}):
                raise InputError(f"unknown parameter {name!r}; {suggest(name, known)}")


def _show_the_reason(shell: Any, kind: type, error: Exception, traceback: Any, tb_offset: Any = None) -> None:
    show_note(str(error), "lacks")


def _go_on(result: Any) -> None:
    if result and isinstance(result.error_in_exec, UnsupportedError):
        result.error_in_exec = None


def prepare(namespace: Mapping[str, Any]) -> None:
    """From here on, a cell that the collection cannot support shows the reason, and the next cell runs."""
    _refuse_unknown_parameters(namespace)
    figures.use_theme()
    warnings.filterwarnings("ignore", "Glyph .* missing|To exit: use|IProgress not found")
    display({"text/html": f"<style>{STYLE.read_text('utf-8')}</style>"}, raw=True)
    if shell := get_ipython():
        shell.set_custom_exc((UnsupportedError,), _show_the_reason)
        shell.events.register("post_run_cell", _go_on)
