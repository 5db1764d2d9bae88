"""The front end as one script per home. Its files share a scope, since modules cannot be loaded from disk."""

import json
from pathlib import Path

from minhwa_lib.report.viewer.data import FOLDER
from minhwa_lib.report.viewer.views import VIEW

HERE = Path(__file__).parent
SCRIPTS = (
    "dom", "state", "evidence", "heat", "filters", "gallery", "camera", "stage", "controls", "deletion", "entry",
    "keys", "viewer",
)  # fmt: skip
STYLES = ("base", "gallery", "stage", "entry", "layout")


def _style(*names: str) -> str:
    return "".join((HERE / "styles" / f"{name}.css").read_text("utf-8") for name in names)


def _script(home: str) -> str:
    files = (HERE / "scripts" / f"{name}.js" for name in (*SCRIPTS, home))
    constants = f"const STYLE = {json.dumps(_style(*STYLES))};\nconst VIEW = {json.dumps(VIEW)};\n"
    return constants + "\n".join(file.read_text("utf-8") for file in files)


def widget_module() -> str:
    return _script("lab")


def book_markup() -> str:
    """The viewer for a page that lies beside its folder of data. It holds no text of the collection."""
    return (
        f'<style>{_style("book")}</style><div class="minhwa-explorer" data-folder="{FOLDER}"></div>'
        "<noscript>The explorer needs JavaScript.</noscript>"
        f"<script>(() => {{'use strict';\n{_script('book')}}})();</script>"
    )
