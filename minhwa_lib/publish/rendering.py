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

from minhwa_lib._util.resources import SHIPPED
from minhwa_lib.corpus.manifest import Manifest
from minhwa_lib.publish.chapters import ChapterError


def _banner(manifest: Manifest) -> str:
    if manifest.generated:
        return "<span>Demo: every painting here is generated, so its results say nothing about real minhwa.</span>"
    return f'<span class="tex2jax_ignore mathjax_ignore">{escape(manifest.title)}</span>'


def render(notebooks: Mapping[str, nbformat.NotebookNode], manifest: Manifest, html: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(shutil.copytree(SHIPPED / "book", Path(scratch, "book")))
        shutil.copyfile(SHIPPED / "_toc.yml", source / "_toc.yml")
        shutil.copyfile(pylopdf_fonts_ko.sans_path(), source / "_static" / "korean.otf")
        for name, notebook in notebooks.items():
            nbformat.write(notebook, source / f"{name}.ipynb")
        config = yaml.safe_load((SHIPPED / "_config.yml").read_bytes())
        theme = config["sphinx"]["config"]["html_theme_options"]
        theme["announcement"] = _banner(manifest)
        theme["extra_footer"] = f'<p class="tex2jax_ignore mathjax_ignore">{escape(manifest.credit)}</p>'
        (source / "_config.yml").write_text(yaml.safe_dump(config), "utf-8")
        command = [sys.executable, "-X", "utf8", "-c", "from jupyter_book.cli.main import main; main()", "build"]
        done = subprocess.run(
            [*command, str(source), "-W", "--keep-going", "-q"], capture_output=True, encoding="utf-8"
        )
        if done.returncode:
            raise ChapterError(f"Jupyter Book failed:\n{done.stdout}{done.stderr}")
        shutil.copytree(source / "_build" / "html", html, dirs_exist_ok=True)
