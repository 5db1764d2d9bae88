"""Jupyter Book renders the prose and the executed notebooks into pages that need no network."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from html import escape
from pathlib import Path

import nbformat
import pylopdf_fonts_ko
import yaml

from minhwa_lib._util.errors import ChapterError
from minhwa_lib._util.resources import SHIPPED
from minhwa_lib.corpus.manifest import Manifest


def _banner(manifest: Manifest) -> str:
    if manifest.generated:
        return "<span>Demo: every painting here is generated, so its results say nothing about real minhwa.</span>"
    return f'<span class="tex2jax_ignore mathjax_ignore">{escape(manifest.title)}</span>'


def _contents(own: list[str]) -> str:
    """The table of contents, with the user's own pages before the reference pages."""
    contents = yaml.safe_load((SHIPPED / "_toc.yml").read_bytes())
    if own:
        contents["parts"].insert(-1, {"caption": "Your chapters", "chapters": [{"file": page} for page in own]})
    return yaml.safe_dump(contents)


def render(notebooks: Mapping[str, nbformat.NotebookNode], own: list[str], manifest: Manifest, html: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(shutil.copytree(SHIPPED / "book", Path(scratch, "book")))
        (source / "_toc.yml").write_text(_contents(own), "utf-8")
        shutil.copyfile(pylopdf_fonts_ko.sans_path(), source / "_static" / "korean.otf")
        for name, notebook in notebooks.items():
            nbformat.write(notebook, source / f"{name}.ipynb")
        config = yaml.safe_load((SHIPPED / "_config.yml").read_bytes())
        theme = config["sphinx"]["config"]["html_theme_options"]
        theme["announcement"] = _banner(manifest)
        theme["extra_footer"] = f'<p class="tex2jax_ignore mathjax_ignore">{escape(manifest.credit)}</p>'
        (source / "_config.yml").write_text(yaml.safe_dump(config), "utf-8")
        command = [sys.executable, "-X", "utf8", "-c", "from jupyter_book.cli.main import main; main()", "build"]
        # A warning is a fault in our own pages, but no reason to deny a user theirs.
        command += [str(source), "-q"] if own else [str(source), "-q", "-W", "--keep-going"]
        done = subprocess.run(command, capture_output=True, encoding="utf-8")
        if done.returncode:
            raise ChapterError(f"Jupyter Book failed:\n{done.stdout}{done.stderr}")
        shutil.copytree(source / "_build" / "html", html, dirs_exist_ok=True)
