"""The front end as one script per home. Its files share a scope, since modules cannot be loaded from disk."""

import base64
import json
from pathlib import Path

import pylopdf_fonts_ko

from minhwa_lib.report.viewer.data import FOLDER
from minhwa_lib.report.viewer.words import VIEW

HERE = Path(__file__).parent
SCRIPTS = (
    "dom", "state", "words", "boxes", "evidence", "messages", "keys",
    "camera", "heat", "tiles", "outlines", "table",
    "filters", "gallery", "stage", "controls", "deletion", "entry", "paintings",
    "finders", "wall", "hunt", "motifs",
    "decisions", "marking", "review", "scans",
    "viewer",
)  # fmt: skip
STYLES = ("base", "gallery", "table", "stage", "entry", "motifs", "desk", "layout")


def _style(*names: str) -> str:
    return "".join((HERE / "styles" / f"{name}.css").read_text("utf-8") for name in names)


def _script(*home: str) -> str:
    files = (HERE / "scripts" / f"{name}.js" for name in (*SCRIPTS, *home))
    constants = f"const STYLE = {json.dumps(_style(*STYLES))};\nconst VIEW = {json.dumps(VIEW)};\n"
    return constants + "\n".join(file.read_text("utf-8") for file in files)


def _markup(home: str, page_style: str) -> str:
    return (
        f'<style>{_style(page_style)}</style><div class="minhwa-explorer" data-folder="{FOLDER}"></div>'
        "<noscript>The explorer needs JavaScript.</noscript>"
        f"<script>(() => {{'use strict';\n{_script('page', home)}}})();</script>"
    )


def widget_module() -> str:
    return _script("lab")


def book_markup() -> str:
    """The viewer for a page that lies beside its folder of data. It holds no text of the collection."""
    return _markup("book", "book")


def desk_markup() -> str:
    """The body of the page that the desk's server gives at `/`. It holds no text of the collection."""
    font = base64.b64encode(Path(pylopdf_fonts_ko.sans_path()).read_bytes()).decode()  # for a system that has none
    face = f"font-family: Korean; src: url(data:font/otf;base64,{font}); unicode-range: U+1100-11FF, U+3000-FFEF"
    return f"<style>@font-face {{ {face} }}</style>" + _markup("server", "server")
