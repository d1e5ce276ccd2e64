PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# One process for each core, and so one thread in each. A file's tests stay together, since they share their fixtures.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n logical --maxprocesses 8 --dist loadfile

.PHONY: demo dev test quick check bench vectors

demo: $(VENV)/.plain
	$(BIN)/evenlens demo

dev: $(VENV)/.dev

test: $(VENV)/.dev
	$(PYTEST)

quick: $(VENV)/.dev
	$(PYTEST) -m "not slow"

check: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.dev
	.ci/postgres $(BIN)/python benchmarks/run.py $(ONLY)

vectors: $(VENV)/.dev
	$(BIN)/python tools/built_in_vectors.py

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.plain: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.plain
