"""The fixtures that the desk's tests share. Each test gets a collection of its own to decide on."""

import pytest
from planted_desk import plant_collection, plant_run

from minhwa_lib.desk import Desk


@pytest.fixture
def manifest(tmp_path):
    return plant_collection(tmp_path / "collection")


@pytest.fixture
def run(tmp_path, manifest):
    return plant_run(tmp_path / "run", manifest)


@pytest.fixture
def desk(run):
    return Desk(run, "Mina")
