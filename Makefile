PYTHON ?= python3
BIN = .venv/bin
# Spark and the neural recogniser are large, and their tests skip without them.
EXTRAS ?= dev,test,server,nus

.PHONY: demo test lint

demo: .venv/plain.installed
	$(BIN)/linkwright link --text "Nokia left Espoo, and Obama flew from Paris, Texas to Georgia."

test: .venv/extras.installed
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/extras.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/plain.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/extras.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$(EXTRAS)]"
	touch $@
