import os
from pathlib import Path

import pytest
import yaml
from filelock import FileLock
from hypothesis import settings

from minhwa_lib import Study
from minhwa_lib.corpus.generated import DemoOptions
from minhwa_lib.corpus.loading import DEMO
from minhwa_lib.demo.generate import generate

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """A fresh feature store that the workers share, unless MINHWA_TEST_CACHE names one to reuse."""
    base = tmp_path_factory.getbasetemp()
    session = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    folder = os.environ.get("MINHWA_TEST_CACHE") or session / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MINHWA_CACHE", str(folder))
        patch.setenv("JUPYTER_DATA_DIR", str(tmp_path_factory.mktemp("jupyter")))  # where notebooks are trusted
        yield Path(folder)


@pytest.fixture(scope="session")
def make_collection(tmp_path_factory):
    """Draw a demo as a user's folder, and return its manifest. A key set to None is left out."""

    def make(options, **keys):
        folder = tmp_path_factory.mktemp("collection")
        generate(folder, DemoOptions(**options))
        manifest = yaml.safe_load(DEMO.read_bytes()) | {"generated": None} | keys
        text = yaml.safe_dump({key: value for key, value in manifest.items() if value is not None}, sort_keys=False)
        (folder / "manifest.yml").write_text(text, "utf-8")
        return folder / "manifest.yml"

    return make


@pytest.fixture(scope="session")
def small(make_collection, cache):
    """The options of the collection that most tests share. One worker encodes it, and the other waits."""
    options = {"paintings": 90, "genres": 4, "crops_per_painting": 1.5}
    with FileLock(cache / "small.lock"):
        study = Study(make_collection(options, captions=["keyword_en"]))
        study.features.encode(crops=True, regions=True)
        _ = study.motifs.scores, study.captions.fields("genre")
    return options
