"""Whole commands: a cold build, a rebuild after one chapter is edited, and the commands that use the run."""

import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.timing import empty_cache, report, timed
from minhwa_lib._util.resources import SHIPPED


def main(study):
    with empty_cache() as scratch:
        # The edit is made in a copy of the project.
        copy, run, manifest = Path(scratch, "copy"), Path(scratch, "run"), study.corpus.path
        shutil.copytree(SHIPPED, copy, ignore=shutil.ignore_patterns(".*", "_build", "tests"))

        def seconds(*arguments):
            command = [sys.executable, "-m", "minhwa_lib", *map(str, arguments)]
            return timed(lambda: subprocess.run(command, cwd=copy, check=True, stdout=subprocess.DEVNULL))[0]

        cold = seconds("build", manifest, "--out", run)
        with (copy / "notebooks" / "02_fusion.py").open("a") as notebook:
            notebook.write('\n# %%\npage.say("Edited.")\n')
        report(
            "rebuild after editing chapter 2", seconds("build", manifest, "--out", run), cold, "against a cold build"
        )
        image = study.corpus.pictures[0].file
        for arguments in (
            ["--help"],
            ["check", manifest],
            ["search", run, "a tall tree"],
            ["predict", run, image, "--out", "p.csv"],
        ):
            print(f"{'minhwa ' + arguments[0]:<44}{seconds(*arguments):9.3f} s")
