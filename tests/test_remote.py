import os
import threading
import time

import psutil
import pytest
from distributed import Client, LocalCluster

from minhwa_lib import InputError, load_corpus
from minhwa_lib.corpus.images import load_picture
from minhwa_lib.features.choice import Encoders
from minhwa_lib.features.extraction import Features, extract, picture_key, shelf_of
from minhwa_lib.features.remote import workers_of
from minhwa_lib.features.runtime import Runtime


@pytest.mark.slow
def test_encoding_survives_a_killed_worker(make_collection, cache, monkeypatch, tmp_path):
    pictures = load_corpus(make_collection({"paintings": 24, "genres": 2, "seed": 7})).pictures
    encoder = Encoders(Runtime("cpu", "int8")).image
    for picture in pictures:  # a reused cache would leave the workers nothing to do
        shelf_of(encoder).path(picture_key(picture)).unlink(missing_ok=True)
    Features(encoder, pictures[:1], "pooled").one(0)

    def stored():
        return len(list((cache / shelf_of(encoder).shelf).rglob("*.safetensors")))

    with (
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as cluster,
        Client(cluster) as client,
    ):
        victim, before = psutil.Process(min(client.run(os.getpid).values())), stored()

        def kill_once_work_has_begun():
            while stored() == before:
                time.sleep(0.02)
            victim.kill()

        (killer := threading.Thread(target=kill_once_work_has_begun, daemon=True)).start()
        with workers_of(cluster.scheduler_address) as executor:
            assert extract([(encoder, pictures)], executor) == {}
        killer.join()
        assert stored() == before + 23
        monkeypatch.setenv("MINHWA_CACHE", str(tmp_path))
        with pytest.raises(InputError, match="does not share"), workers_of(cluster.scheduler_address):
            pass
    assert Features(encoder, pictures, "pooled")[:][5] == pytest.approx(
        encoder.finish([encoder.prepare(load_picture(pictures[5]))])[0]["pooled"], abs=0.02
    )
