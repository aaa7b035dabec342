PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs pictures validate bench train

demo: .venv/.core
	$(BIN)/edgesat fit --example lesmis --seed 1 --report lesmis.html

test: .venv/.dev
	$(BIN)/pytest -q -n auto --maxprocesses 8

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The manual, from site/index.html on.
docs: .venv/.docs
	$(BIN)/mkdocs build --strict

# Redraws the images under docs/.
pictures: .venv/.core
	$(BIN)/python docs/pictures.py

# Long statistical studies. -rP prints the figures that each one measured.
validate: .venv/.dev
	$(BIN)/pytest -q -n auto --maxschedchunk 1 -rP validation

bench: .venv/.bench
	$(BIN)/python -m benchmarks

# Remakes the weights of the snapshot's posterior from nothing: about an hour of one core.
train: .venv/.train
	rm -rf build/training
	$(BIN)/python -m training

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/.dev .venv/.docs .venv/.bench .venv/.train: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	touch $@
