PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test risks installs lint benchmarks

demo: .venv/core
	$(BIN)/qohort demo

test: .venv/dev
	$(BIN)/pytest -q -n auto --dist worksteal

risks: .venv/dev
	$(BIN)/pytest -q -n auto -m "slow or not slow" tests/models/test_known_risks.py tests/models/test_other_outcomes.py

installs: .venv/dev
	$(BIN)/pytest -q -n 2 -m installs tests/test_installs.py tests/test_package.py tests/engine/test_portability.py

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/dev
	$(BIN)/python benchmarks/run.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[dev]"
	touch $@ .venv/core
