# Every target sets up .venv first. All it takes is Python 3.11 or later.

PYTHON ?= python3

# Without cached bytecode, every start of behave takes twice as long.
unexport PYTHONDONTWRITEBYTECODE

# The tests spend much of their time waiting, so they run on more workers than there are cores.
TEST_JOBS ?= $(shell $(PYTHON) -c 'import os; print(min(2 * (os.cpu_count() or 1), 8))')

BIN := .venv/bin
PYTEST = $(BIN)/pytest --numprocesses $(TEST_JOBS) --dist loadfile
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
FRAMEWORKS := $(patsubst fixtures/agents/%/requirements.txt,.venv/frameworks/%/installed,\
	$(wildcard fixtures/agents/*/requirements.txt))

ifdef NEURAL_JUNKIE_HUB_URL
PROFILE ?= neural-junkie
endif

# What a user types reaches a command as "$$NAME", so that the shell never reads it as code.
export SCENARIO PROFILE KEEP VERBOSE COLAB NEURAL_JUNKIE_HUB_URL
ATTACH = $(if $(NEURAL_JUNKIE_HUB_URL),-D url="$$NEURAL_JUNKIE_HUB_URL")
OPTIONS = $(ATTACH) $(if $(PROFILE),-D profile="$$PROFILE") \
	$(if $(KEEP),-D keep="$$KEEP") $(if $(VERBOSE),-D verbose="$$VERBOSE")
SELECTION = $(if $(SCENARIO),--tags "@$$SCENARIO")

.PHONY: run report test test-slow frameworks mutate check bench live test-live chat-scenario collab-scenario \
	learning-scenario collab-smoke collab-scenario-matrix debug-collab

run: .venv/runtime
	$(BIN)/behave features/collab --tags @planning $(strip $(OPTIONS))

report: .venv/runtime
	$(BIN)/hubspec report

test: .venv/development
	$(BIN)/behave
	$(PYTEST) -m "not slow"

test-slow: .venv/development
	$(PYTEST) -m slow

frameworks: .venv/development $(FRAMEWORKS)
	$(BIN)/pytest tests/frameworks --numprocesses auto

mutate: .venv/runtime
	$(BIN)/hubspec mutate

check: .venv/development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/development
	$(BIN)/python -m benchmarks

chat-scenario collab-scenario learning-scenario: %-scenario: .venv/runtime
	$(BIN)/behave features/$* $(strip $(SELECTION) $(OPTIONS))

collab-smoke: .venv/runtime
	$(BIN)/behave features/smoke $(strip $(OPTIONS))

collab-scenario-matrix: .venv/runtime
	$(BIN)/hubspec matrix $(if $(PROFILE),--profile "$$PROFILE") -- \
		--tags "@$${SCENARIO:-planning-two-agent}" $(ATTACH) $(if $(KEEP),-D keep="$$KEEP")

debug-collab: .venv/runtime
	$(BIN)/hubspec watch "$${COLAB:?Give the id, as in make debug-collab COLAB=1a2b3c4d}" \
		$(if $(filter-out 0,$(LIVE)),--follow,--once) $(if $(PROFILE),--profile "$$PROFILE") \
		$(if $(NEURAL_JUNKIE_HUB_URL),--url "$$NEURAL_JUNKIE_HUB_URL")

live: .venv/runtime
	$(BIN)/hubspec doctor --profile "$${PROFILE:-live}" $(if $(NEURAL_JUNKIE_HUB_URL),--url "$$NEURAL_JUNKIE_HUB_URL")
	$(BIN)/behave features/chat -j 1 $(strip $(if $(PROFILE),,-D profile=live) $(SELECTION) $(OPTIONS))

test-live: .venv/development
	$(BIN)/pytest tests/real_model -m real_model

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "hubspec needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/runtime: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/development: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --no-compile --editable '.[dev]'
	@touch $@ .venv/runtime

# The frameworks' requirements conflict, so each has an environment of its own.
.venv/frameworks/%/installed: fixtures/agents/%/requirements.txt | .venv/development
	$(BIN)/python -m uv venv --quiet --clear --no-python-downloads --python $(BIN)/python $(@D)
	$(BIN)/python -m uv pip install --quiet --python $(@D)/bin/python --requirements $<
	@touch $@
