PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo voice test lint

demo: .venv/.demo
	$(BIN)/pilotseat demo $(ARGS)

voice: .venv/.voice
	$(BIN)/pilotseat exercise --speech $(ARGS)

test: lint
	$(BIN)/python tools/chromium.py
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.demo: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) ".[bluesky,console]"
	touch $@

.venv/.voice: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) ".[bluesky,console,voice]"
	touch $@ .venv/.demo

.venv/.all: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) ".[all]"
	touch $@ .venv/.demo .venv/.voice
