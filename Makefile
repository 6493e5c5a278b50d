# Settings, as in `make demo PYTHON=python3.15`:
#   PYTHON       the interpreter for a new environment. By default the one in .python-version, or else any newer one.
#   TORCH_INDEX  the package index to take torch from, for a build other than PyPI's.
#   VENV         the environment's folder.
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check

VERSION := $(shell cat .python-version)
CANDIDATES := $(or $(PYTHON),python$(VERSION) python3 python3.15 python)
LOCATE := 'import sys; print(sys.executable) if sys.version_info >= (3, 14) else sys.exit(1)'

# A pyenv shim is on the PATH even if its Python is missing, so each candidate is run. In this folder the shims follow
# .python-version, and can all fail if pyenv lacks that version, so each gets a second try from outside.
FIND_PYTHON := for python in $(CANDIDATES); do \
    "$$python" -c $(LOCATE) 2>/dev/null && exit; \
    (cd / && "$$python" -c $(LOCATE) 2>/dev/null) && exit; \
  done; \
  echo "Python $(VERSION) or newer is needed (tried $(CANDIDATES)). Name one: make PYTHON=/path/to/python" >&2; \
  exit 1

.PHONY: demo test lint install install-dev interpreter

demo: install
	$(BIN)/python -m agent ask examples/walk_up.flac "did the speaker move closer?" --reasoner builtin

test: install-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(VENV)/.installed
install-dev: $(VENV)/.installed-dev

interpreter:
	@$(FIND_PYTHON)

$(VENV)/.installed: TARGET := .
$(VENV)/.installed-dev: TARGET := .[dev]
$(VENV)/.installed $(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	@$(BIN)/python -c $(LOCATE) >/dev/null 2>&1 || \
	    { echo "$(VENV) has no working Python $(VERSION) or newer. Remove that folder and run make again." >&2; exit 1; }
	$(if $(TORCH_INDEX),$(PIP) --upgrade torch --index-url '$(TORCH_INDEX)')
	$(PIP) --editable '$(TARGET)'
	@touch $@ $(VENV)/.installed

$(BIN)/pip:
	@python=$$($(FIND_PYTHON)) && set -x && "$$python" -m venv $(VENV)
