# `make demo` and `make test` install whatever is missing first.

BIN := .venv/bin
PACKAGES := bench boards firmware gateware host soc
C_FILES = $(shell find $(PACKAGES) examples tests -name '*.[ch]' -o -name '*.cpp')
JOBS ?= 2
BOARD ?= ulx3s
PROFILE ?= default
DESIGN = $(BOARD) --profile $(PROFILE) $(if $(VARIANT),--variant $(VARIANT))
UV ?= uv
# The tests start the command hundreds of times, and each would compile its sources again.
unexport PYTHONDONTWRITEBYTECODE

DEMO_DEVICE := sim:cubehash:x1-par4,sha256:x1
DEMO_FILES := README.md LICENSE Makefile pyproject.toml

.PHONY: help setup demo lint format test test-full soak test-netlist bitstream flash selftest boards plots tree-plots lock clean
.PHONY: figures stale test-install host-memory registers

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{ printf "make %-12s %s\n", $$1, $$2 }'

setup: ## Install what is missing, and make .venv/bin/hashsoc; PYTHON= picks the interpreter
	@scripts/setup.sh

demo: setup ## Run the self-test on the simulator, then hash some files there
	$(BIN)/hashsoc selftest -d $(DEMO_DEVICE)
	$(BIN)/hashsoc sum -d $(DEMO_DEVICE) -a cubehash256 --stats $(DEMO_FILES)
	$(BIN)/hashsoc sum -d $(DEMO_DEVICE) -a sha256 $(DEMO_FILES)

# mypy and import-linter do not follow pyproject.toml's mapping of folders to packages, so symbolic
# links in build/typing repeat it.
lint: setup ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@mkdir -p build/typing/hashsoc
	@for part in $(PACKAGES) package_root/*.py; do ln -sfn ../../../$$part build/typing/hashsoc/$${part#package_root/}; done
	MYPYPATH=build/typing $(BIN)/mypy -p hashsoc
	PYTHONPATH=build/typing $(BIN)/lint-imports --no-cache
	@echo clang-format --dry-run -Werror
	@clang-format --dry-run -Werror $(C_FILES) </dev/null

format: setup ## Format Python, C and C++ in place
	$(BIN)/ruff check --select I --fix .
	$(BIN)/ruff format .
	@clang-format -i $(C_FILES)

test: lint ## Lint, then run the tests; JOBS= sets the processes
	$(BIN)/pytest -n $(JOBS) --dist worksteal

test-full: setup ## Run the tests, with every architecture and every official case
	$(BIN)/pytest -n $(JOBS) --dist worksteal -m 'not soak'

soak: setup ## Inject tens of thousands of faults, and fuzz the firmware for longer
	$(BIN)/pytest -m soak -s

test-netlist: setup ## Simulate a board's synthesised netlist, and run its self-test
	$(BIN)/pytest -m full tests/boards/test_netlist.py

test-install: setup ## Install a wheel and a git URL into fresh environments, and try them (needs uv)
	UV=$(UV) $(BIN)/pytest -m full tests/test_install.py

host-memory: setup ## Measure the command's memory and CPU time as its input grows
	$(BIN)/python -m hashsoc.bench.host_memory

registers: setup ## Generate docs/registers.md from the SoC's CSRs
	$(BIN)/python -m tests.soc.register_page

plots: setup ## Draw bench/results.csv into build/report, and renew the README's plot
	$(BIN)/hashsoc report
	cp build/report/all.png docs/tradeoff.png

tree-plots: setup ## Measure Skein's tree mode on 1, 2 and 4 simulated cores, and plot it
	$(BIN)/python -m hashsoc.bench.tree_speedup

bitstream: setup ## Build a bitstream; BOARD=, VARIANT= and PROFILE= choose it
	$(BIN)/hashsoc build $(DESIGN)

flash: setup ## Build it if need be, load it and run the self-test; takes the same
	$(BIN)/hashsoc flash $(DESIGN)

selftest: setup ## Run the self-test on the attached BOARD=, or else on the default device
	$(BIN)/hashsoc selftest $(if $(filter-out file,$(origin BOARD)),--board $(BOARD))

boards: setup ## Route every default, or BOARDS='BOARD[:VARIANT[:PROFILE]] ...', into bench/
	$(BIN)/python -m hashsoc.bench.boards $(BOARDS)
	$(BIN)/python -m tests.bench.board_rates

figures: setup ## Copy the figures of bench/*.csv into the tables of the README and docs/
	$(BIN)/python -m hashsoc.bench.doc_tables

stale: setup ## Mark the rows of bench/results.csv and bench/boards.csv that are of earlier gateware
	$(BIN)/python -m tests.bench.stale

lock: ## Bring requirements.lock in line with pyproject.toml (needs uv)
	$(UV) pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command 'make lock' --quiet -o requirements.lock

clean: ## Remove what builds and tests left here, but not .venv
	rm -rf build dist .hypothesis .mypy_cache .pytest_cache .ruff_cache
	find $(PACKAGES) package_root tests -name __pycache__ -prune -exec rm -rf {} +
