PYTHON ?= python3
# Set VENV to use another folder, and OPTIONS to pass options on: OPTIONS="--config scale=smoke".
VENV ?= .venv
LOCK ?= requirements.txt
# Or the path of clinc150.json, to spare the download.
CLINC150 ?= clinc150
RUN := "$(VENV)/bin/python" -m

.PHONY: figures test test-lowest lint bench docs quotes

figures: $(VENV)/.installed
	$(RUN) snakemake --cores all $(OPTIONS)

test: $(VENV)/.installed
	$(RUN) pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile --no-loadscope-reorder $(OPTIONS)

# The same tests, in an environment of the oldest versions that pyproject.toml allows.
test-lowest: .venv-lowest/requirements.txt
	$(MAKE) test VENV=.venv-lowest LOCK=$<

.venv-lowest/requirements.txt: pyproject.toml requirements.txt .ci/lowest.py
	mkdir -p $(@D)
	$(PYTHON) .ci/lowest.py > $@.new && mv $@.new $@

lint: $(VENV)/.installed
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	"$(VENV)/bin/lint-imports" --no-logo
	PATH="$(abspath $(VENV))/bin:$$PATH" snakefmt --check Snakefile workflow

bench: $(VENV)/.installed
	$(RUN) benchmarks $(OPTIONS)

docs: $(VENV)/.installed
	$(RUN) tools.reference
	$(RUN) tools.claims_pages

quotes: figures
	rm -rf results/quoted
	"$(VENV)/bin/python" tests/tutorials.py results/quoted
	$(RUN) transferbounds certify --example --out results/quoted/example
	$(RUN) transferbounds fewshot $(CLINC150) --out results/quoted/clinc
	$(RUN) tools.claims_pages results/claims.parquet

$(VENV)/.installed: $(LOCK) pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv "$(VENV)"
	$(RUN) pip install --quiet --requirement "$(LOCK)"
	$(RUN) pip install --quiet --no-deps --no-build-isolation --editable .
	@touch "$@"
