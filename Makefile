PYTHON ?= python3
# Set VENV to use another folder, and OPTIONS to pass options on: OPTIONS="--config scale=smoke".
VENV ?= .venv
RUN := "$(VENV)/bin/python" -m

.PHONY: figures test lint bench docs quotes

figures: $(VENV)/.installed
	$(RUN) snakemake --cores all $(OPTIONS)

test: $(VENV)/.installed
	$(RUN) pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile --no-loadscope-reorder $(OPTIONS)

lint: $(VENV)/.installed
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	"$(VENV)/bin/lint-imports" --no-logo
	PATH="$(abspath $(VENV))/bin:$$PATH" snakefmt --check Snakefile workflow

bench: $(VENV)/.installed
	$(RUN) benchmarks $(OPTIONS)

docs: $(VENV)/.installed
	$(RUN) transferbounds.planner.reference
	$(RUN) transferbounds.cli.reference
	$(RUN) transferbounds.runner.claims_pages

quotes: figures
	rm -rf results/quoted
	"$(VENV)/bin/python" tests/tutorials.py results/quoted
	$(RUN) transferbounds certify --example --out results/quoted/example
	$(RUN) transferbounds.runner.claims_pages results/claims.parquet

$(VENV)/.installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv "$(VENV)"
	$(RUN) pip install --quiet --requirement requirements.txt
	$(RUN) pip install --quiet --no-deps --no-build-isolation --editable .
	@touch "$@"
