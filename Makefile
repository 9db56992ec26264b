PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test-quick test lint lint-js test-bounds test-long studies tables bench

# The minutes include compiling, and leave room to end within two.
demo: .venv/base
	$(BIN)/durbar assess ra --minutes 1.5 --out runs/demo

test-quick: .venv/dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile tests/engine tests/agents tests/conformance \
	    $(addprefix tests/experiments/,statistics analysis table replay) --ignore tests/conformance/test_openspiel.py

test: lint
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile -rs

# mypy and import-linter do not follow the package mapping in pyproject.toml, so they read the code through links.
lint: .venv/dev lint-js
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/types/durbar
	for package in engine agents experiments; do ln -sfn ../../../$$package build/types/durbar/$$package; done
	MYPYPATH=build/types $(BIN)/mypy -p durbar
	PYTHONPATH=build/types $(BIN)/lint-imports

lint-js: $(if $(shell command -v npm),node_modules/installed)
	$(if $^,npm run --silent lint,@echo "Node is not installed, so the checks of the JavaScript were skipped.")

test-bounds: .venv/dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest tests/engine/*/test_random_variants.py

test-long: .venv/dev
	$(BIN)/python -m pip install --quiet --editable '.[cluster]' torch
	$(BIN)/pytest -m long

studies: .venv/dev
	$(BIN)/jupyter execute notebooks/*.ipynb

tables: .venv/base
	$(BIN)/python notebooks/tables.py

bench: .venv/base
	$(BIN)/python benchmarks/speed.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Durbar needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

node_modules/installed: package.json
	npm install --silent --no-package-lock --no-audit --no-fund --ignore-scripts
	touch $@

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/base
