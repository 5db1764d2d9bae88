"""python -m minhwa_lib.demo FOLDER OPTIONS_AS_JSON"""

import sys
from pathlib import Path

from minhwa_lib.corpus.generated import DemoOptions
from minhwa_lib.demo.generate import generate

generate(Path(sys.argv[1]), DemoOptions.model_validate_json(sys.argv[2]))
