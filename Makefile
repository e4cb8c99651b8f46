PYTHON ?= python3
BIN = .venv/bin
PYTEST = $(BIN)/pytest --numprocesses auto --dist worksteal

.PHONY: setup demo test test-all test-others test-tools toolchains lint bench generated docs clean

setup: .venv/installed
	@tools/install-packages hipcc git make clang-format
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

test: test-tools
	$(PYTEST) -m 'not (other_toolchain or long)'

test-all: test
	@$(MAKE) --no-print-directory test-others

# What test-all adds to test, WITHOUT the tests of one mark if that is given. An nvcc from tools/install-nvcc comes last on the PATH.
# These mostly compile, and with huge pages clang takes a tenth less.
test-others: toolchains
	GLIBC_TUNABLES=glibc.malloc.hugetlb=1 PATH="$$PATH:$(CURDIR)/.venv/nvcc/bin" $(PYTEST) -m '(other_toolchain or long)$(if $(WITHOUT), and not $(WITHOUT))'

test-tools: setup
	@tools/install-packages tmux screen g++ cmake ninja:ninja-build meson autoreconf:autoconf pgrep:procps ssh-keygen:openssh-client git-lfs \
		../python3/dist-packages/setuptools:python3-setuptools

toolchains: test-tools
	tools/make-hip-root 5.7
	tools/make-hip-root 6.4
	$(BIN)/python -m tools.hip_toolchain
	tools/install-nvcc

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# REPO=PATH measures on a repository of yours. See docs/figures.md for the other options.
bench: setup
	@tools/install-packages g++ /usr/sbin/sshd:openssh-server pocl:pocl-opencl-icd libOpenCL.so:ocl-icd-opencl-dev
	$(BIN)/python -m tools.bench $(if $(REPO),--repo "$(REPO)") $(OPTIONS)

generated: setup
	$(BIN)/python -m tools.generate_intrinsics
	$(BIN)/python -m tools.index_headers
	$(BIN)/python -m tools.generate_options
	$(BIN)/python -m tools.write_gaps
	$(BIN)/python -m tools.write_rule_reference

docs: generated
	$(BIN)/python -m tools.take_screenshots

clean:
	rm -rf .venv dist .*_cache .hypothesis
