"""Running a frozen network on the chosen device, at the chosen precision."""

from __future__ import annotations

import gc
import io
import logging
import os
import re
import tempfile
import threading
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib._util.keys import fingerprint
from minhwa_lib._util.progress import CORES
from minhwa_lib.features.store import Arrays, cached

if TYPE_CHECKING:
    from minhwa_lib.features.towers import Tower

# These libraries report usage unless told otherwise before they are imported.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

Network = Callable[[np.ndarray], Arrays]
PRECISIONS = ("auto", "int8", "fp16", "fp32")
ACTIVATION_GROUP = 64  # activations share a scale in groups of this size; larger groups blur the patch tokens
MIN_COSINE = 0.98

_networks: dict[str, Network] = {}
_loading = threading.Lock()
_bindings = threading.Lock()  # OpenVINO's array conversions can deadlock when two threads first use them together


class HasTower(Protocol):
    def tower(self) -> Tower: ...


@dataclass(frozen=True)
class Runtime:
    device: str
    precision: str

    @classmethod
    def choose(cls, device: str = "auto", precision: str = "auto") -> Runtime:
        """CUDA in half precision, else Apple's MPS, else the CPU with int8 weights."""
        if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
            raise InputError(f"unknown device {device!r}; {suggest(device, ['auto', 'cpu', 'cuda', 'mps'])}")
        if precision not in PRECISIONS:
            raise InputError(f"unknown precision {precision!r}; {suggest(precision, PRECISIONS)}")
        if device == "auto" and precision == "int8":
            device = "cpu"
        if device != "cpu":
            import torch

            found = torch.accelerator.current_accelerator(check_available=True)
            available = found.type if found and found.type in ("cuda", "mps") else "cpu"
            device = available if device == "auto" else device
            if not device.startswith(available):
                raise InputError(f"device {device!r} is not available here; use --device auto")
        fast = "int8" if device == "cpu" else "fp16"
        if precision not in ("auto", "fp32", fast):
            raise InputError(f"precision {precision} does not run on {device}; choose {fast} or fp32")
        return cls(device, fast if precision == "auto" else precision)

    @property
    def batch_size(self) -> int:
        """Small batches keep a CPU core's activations in its cache."""
        return 2 if self.precision == "int8" else 16 if self.device == "cpu" else 64

    def network(self, encoder: HasTower) -> Network:
        """A function from a batch to named outputs, loaded once and safe to call from many threads."""
        key = fingerprint(encoder, self)
        with _loading:
            if key not in _networks:
                _networks[key] = _int8(encoder) if self.precision == "int8" else _torch(encoder.tower(), self)
            return _networks[key]


def unload_networks() -> None:
    _networks.clear()
    gc.collect()


def _torch(tower: Tower, runtime: Runtime) -> Network:
    import torch

    tower.to(runtime.device, torch.float16 if runtime.precision == "fp16" else torch.float32)
    one_at_a_time = threading.Lock()

    def run(batch: np.ndarray) -> Arrays:
        with one_at_a_time, torch.inference_mode():
            outputs = tower(torch.from_numpy(batch).to(runtime.device))
            return {name: output.cpu().numpy() for name, output in zip(tower.outputs, outputs, strict=True)}

    return run


def _quantise(encoder: HasTower) -> Arrays:
    tower = encoder.tower()
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)
    # Tracing warns of every shape check, and NNCF draws its own progress bar.
    with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
        import nncf
        import openvino
        import torch

        nncf.disable_logging()
        with torch.no_grad():
            model = openvino.convert_model(tower, example_input=tower.example, input=[tower.input_shape])
        for output, name in zip(model.outputs, tower.outputs, strict=True):
            output.get_tensor().set_names({name})
        model = nncf.compress_weights(model, mode=nncf.CompressWeightsMode.INT8_SYM)
    with tempfile.TemporaryDirectory() as folder:
        openvino.save_model(model, Path(folder, "model.xml"), compress_to_fp16=False)
        saved = {part: np.fromfile(Path(folder, f"model.{part}"), np.uint8) for part in ("xml", "bin")}
    probe = tower.example[:1].numpy()
    fast, exact = (run(probe)["pooled"][0] for run in (_compile(saved), _torch(tower, Runtime("cpu", "fp32"))))
    faithful = fast @ exact >= MIN_COSINE * np.linalg.norm(fast) * np.linalg.norm(exact)
    return saved if faithful else {"lossy": np.ones(1)}


def _int8(encoder: HasTower) -> Network:
    """Some networks, such as CLIP's ResNets, do not survive int8. They run in fp32."""
    saved = cached(_quantise, encoder, shelf="networks")
    gc.collect()  # a traced model is gigabytes held in reference cycles
    return _torch(encoder.tower(), Runtime("cpu", "fp32")) if "lossy" in saved else _compile(saved)


def _compile(saved: Arrays) -> Network:
    import openvino

    core = openvino.Core()
    settings = {
        "PERFORMANCE_HINT": "THROUGHPUT",
        "NUM_STREAMS": CORES,
        "INFERENCE_PRECISION_HINT": "f32",
        "DYNAMIC_QUANTIZATION_GROUP_SIZE": ACTIVATION_GROUP,
        "ENABLE_CPU_PINNING": False,
    }
    compiled = core.compile_model(core.read_model(saved["xml"].tobytes(), saved["bin"].tobytes()), "CPU", settings)

    def run(batch: np.ndarray) -> Arrays:
        with _bindings:
            request = compiled.create_infer_request()
            request.start_async(batch)
        request.wait()
        with _bindings:
            return {output.any_name: request.get_tensor(output).data.copy() for output in compiled.outputs}

    return run
