"""python -m benchmarks [MANIFEST] [--only NAME ...]"""

import argparse
from importlib import import_module

from minhwa_lib import Study

NAMES = ["encoding", "heads", "statistics", "deletion", "label_errors", "crop_search", "scale", "commands"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("manifest", nargs="?")
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
    arguments = parser.parse_args()
    study = Study(arguments.manifest)
    runtime = study.features.encoders.runtime
    print(f"{study.corpus.manifest.title}, on {runtime.device} in {runtime.precision}")
    print(f"{'':<44}{'minhwa':>11}{'peer':>11}{'ratio':>9}")
    for name in arguments.only:
        import_module(f"benchmarks.{name}").main(study)
