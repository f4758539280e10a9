# `make figures` runs the studies, and `make test` the tests. Each installs only what it needs.
PYTHON ?= python3
# Set VENV to use another folder, and OPTIONS to pass options on: OPTIONS="--config scale=smoke".
VENV ?= .venv
# The exact version of every package that any target installs.
LOCK ?= constraints.txt
# For `make quotes`: a folder with stroke.csv, and with clinc150.json to spare its download.
DATA ?=
CLINC150 := $(firstword $(wildcard $(DATA:%=%/clinc150.json)) clinc150)
RUN := "$(VENV)/bin/python" -m
INSTALL := $(RUN) pip install --quiet --constraint "$(LOCK)"
PYTEST := $(RUN) pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile --no-loadscope-reorder

.PHONY: figures test test-slow test-lowest lint bench docs site quotes lock

figures: $(VENV)/.has-product
	$(RUN) snakemake --cores all $(OPTIONS)

test: $(VENV)/.has-extras $(VENV)/.has-test
	$(PYTEST) -m "not slow" $(OPTIONS)

# The tests that need Slurm, a wheel, a download or much time.
test-slow: $(VENV)/.has-extras $(VENV)/.has-test
	$(PYTEST) -m slow $(OPTIONS)

# The tests, in an environment of the oldest versions that pyproject.toml allows.
test-lowest: .venv-lowest/constraints.txt
	$(MAKE) test VENV=.venv-lowest LOCK=$< EXTRAS=pretrained

lint: $(VENV)/.has-extras $(VENV)/.has-lint
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	"$(VENV)/bin/lint-imports" --no-logo
	PATH="$(abspath $(VENV))/bin:$$PATH" snakefmt --check Snakefile workflow

bench: $(VENV)/.has-extras $(VENV)/.has-benchmarks
	$(RUN) benchmarks $(OPTIONS)

# Rewrites the pages that are generated from the code.
docs: $(VENV)/.has-product
	$(RUN) tools.reference
	$(RUN) tools.claims_pages
	$(RUN) benchmarks.page

# Builds the manual as a site, in the folder `site`.
site: $(VENV)/.has-product $(VENV)/.has-docs
	$(RUN) mkdocs build --strict

# Rewrites the output, numbers, pictures and verdicts that the manual quotes, from real runs.
quotes: figures $(VENV)/.has-extras
	$(RUN) transferbounds fewshot "$(CLINC150)" --out results/quoted/clinc150/run
	$(RUN) tools.quotes $(DATA:%=--data "%")
	$(RUN) tools.claims_pages results/claims.parquet

# Derives the lock and environment.yml from pyproject.toml. Pins move only with OPTIONS=--upgrade.
GROUPS := build test lint docs benchmarks lock
lock: $(VENV)/.has-lock
	$(RUN) uv pip compile --quiet pyproject.toml --all-extras $(GROUPS:%=--group %) --universal \
		--python-version 3.11 --no-annotate --custom-compile-command "make lock" -o $(LOCK) $(OPTIONS)
	$(RUN) tools.dependencies environment > environment.yml

.venv-lowest/constraints.txt: pyproject.toml tools/dependencies.py
	mkdir -p $(@D)
	$(PYTHON) -m tools.dependencies lowest > $@.new && mv $@.new $@

# Each of these empty files says that a part of the environment is installed. They share one
# environment, so make must not install two at a time.
.NOTPARALLEL:
EXTRAS ?= pretrained,slurm

$(VENV)/.has-pip: $(LOCK) pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv "$(VENV)"
	$(INSTALL) --upgrade pip
	$(INSTALL) --group build
	@touch "$@"

$(VENV)/.has-product: $(VENV)/.has-pip
	$(INSTALL) --no-build-isolation --editable .
	@touch "$@"

$(VENV)/.has-extras: $(VENV)/.has-product
	$(INSTALL) --no-build-isolation --editable ".[$(EXTRAS)]"
	@touch "$@"

$(VENV)/.has-%: $(VENV)/.has-pip
	$(INSTALL) --group $*
	@touch "$@"
