PYTHON ?= python3
BIN := .venv/bin
OUT ?= _build/demo
INSTALL := $(BIN)/pip install -q -c constraints.txt
# Two workers share the cores, so their idle threads must sleep and not spin.
PYTEST := OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder

.PHONY: book test quick lint bench lock

book: .venv/installed
	$(BIN)/minhwa build $(MANIFEST) --out $(OUT)

test: .venv/installed
	$(PYTEST)

quick: .venv/installed
	$(PYTEST) -m "not slow"

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(INSTALL) -e ".[bench]"
	$(BIN)/pip install -q --no-deps quantus
	$(BIN)/python -m benchmarks $(MANIFEST)

# Keeps every pin that pyproject.toml still allows. To move some: make lock UPGRADE="-P pillow", or UPGRADE=--upgrade.
lock: | $(BIN)/pip
	$(BIN)/pip install -q uv
	$(BIN)/uv pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 $(UPGRADE) \
		--no-annotate --custom-compile-command "make lock" -o constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e ".[dev]"
	touch $@
