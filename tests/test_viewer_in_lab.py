"""The viewer in a real JupyterLab, with a live kernel."""

import os
import queue
import re
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx
import pytest
from planted_viewer import HOSTILE, assert_painting_fills_its_frame, assert_text_stays_text, title
from planted_viewer import browser as browser
from planted_viewer import page as page
from planted_viewer import run as run
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


@contextmanager
def jupyterlab(run, home):
    """`minhwa lab` with settings of its own. Yields the server's address and token."""
    with socket.socket() as free:
        free.bind(("localhost", 0))
        port = free.getsockname()[1]
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(home / name) for name in folders}
    command = [sys.executable, "-m", "minhwa_lib", "lab", str(run), "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, encoding="utf-8") as server:
        lines = queue.Queue()
        (reader := threading.Thread(target=lambda: [lines.put(line) for line in server.stderr])).start()
        try:
            while not (found := re.search(r"(http://localhost:\d+)/\S*token=(\w+)", lines.get(timeout=60))):
                pass
            yield found[0]
            httpx.post(f"{found[1]}/api/shutdown?token={found[2]}", trust_env=False)
            server.wait(30)
        finally:
            server.terminate()
            reader.join(30)


def choose_theme(page, name):
    page.get_by_role("menuitem", name="Settings").click()
    for item in ("Theme", name):
        page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()
    expect(page.locator("body")).to_have_attribute("data-jp-theme-name", name, timeout=30_000)
    expect(page.locator("#jupyterlab-splash")).to_have_count(0, timeout=30_000)


def execute(page, code):
    """Run code in the second cell, and return its output."""
    cell = page.locator(".jp-Cell").nth(1)
    cell.locator(".cm-content").fill(code)
    cell.locator(".cm-content").press("Control+Enter")
    return cell.locator(".jp-OutputArea-output pre")


def test_jupyterlab_shows_the_same_viewer_and_python_drives_it(page, run, tmp_path):
    with jupyterlab(run, tmp_path) as address:
        assert httpx.get(httpx.URL(address).join("/api/contents"), trust_env=False).status_code == 403
        page.goto(address)
        expect(page.get_by_text(re.compile(r"\| Idle"))).to_be_visible(timeout=60_000)
        page.keyboard.press("Shift+Enter")
        expect(page.locator(".evidence .preview")).to_have_js_property("naturalWidth", 60, timeout=60_000)
        expect(page.get_by_text("Jupyter news")).to_have_count(0)
        page.locator(".tile", has_text="Work 6").click()
        page.keyboard.press("ArrowRight")
        page.keyboard.press("b")  # JupyterLab's own key for a new cell
        expect(title(page)).to_have_text("Work 7")
        page.get_by_label("Prediction", exact=True).select_option("right")
        expect(page.locator(".jp-Notebook .jp-Cell")).to_have_count(2)
        page.wait_for_timeout(300)  # the fragment follows once the view has settled
        code = f"print(explorer.painting, len(explorer.matches)); explorer.painting = 'w{HOSTILE}'"
        expect(execute(page, code)).to_have_text("w7 81")
        assert_text_stays_text(page)

        code = "explorer.fragment = 'search=호랑&saliency=1'; print(explorer.painting, explorer.matches)"
        expect(execute(page, code)).to_have_text("w7 ['w7']")
        expect(title(page)).to_have_text("Work 7")
        expect(page.locator(".tally > span")).to_have_text("1 of 90")

        for theme, scheme in (("JupyterLab Dark", "dark"), ("JupyterLab Light", "light")):
            choose_theme(page, theme)
            expect(page.locator(".viewer")).to_have_css("color-scheme", scheme)
            page.locator(".viewer").scroll_into_view_if_needed()
            assert_painting_fills_its_frame(page)
        page.goto("about:blank")
