PYTHON ?= python3
BIN = .venv/bin

.PHONY: setup demo test lint bench docs clean

setup: .venv/installed
	@tools/install-packages hipcc git make
	@# Every worker process imports the engine, and some environments forbid Python to cache it by itself.
	@$(BIN)/python -m compileall -q workbench screens

# The virtual environment is made again whenever the dependencies change.
.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "hipwb needs Python 3.11 or later: set PYTHON")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || tools/install-packages python3-venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

demo: setup
	$(BIN)/hipwb demo

test: setup
	@tools/install-packages tmux g++ cmake pgrep:procps ssh-keygen:openssh-client
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# REPO=PATH measures on a repository of yours. See docs/figures.md for the other options.
bench: setup
	$(BIN)/python -m tools.bench $(if $(REPO),--repo "$(REPO)") $(OPTIONS)

docs: setup
	$(BIN)/python -m tools.write_rule_reference
	$(BIN)/python -m tools.take_screenshots

clean:
	rm -rf .venv dist .*_cache .hypothesis
