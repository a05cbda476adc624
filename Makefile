PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test coverage lint test-faults test-wheel test-gitea test-browser bench docs

demo: .venv/.core
	$(BIN)/forge demo

# Many tests start Forge as a process, so compile it first, even where PYTHONDONTWRITEBYTECODE is set.
test: .venv/.dev
	$(BIN)/python -m compileall -q forge
	$(BIN)/pytest -q -n auto $(PYTEST_ARGS)

coverage: .venv/.dev
	$(BIN)/pytest -q -n auto --cov $(PYTEST_ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Every fault at every Git call, where `make test` takes a sample. About 20 minutes on two cores.
test-faults: .venv/.dev
	FORGE_TEST_EVERY_FAULT=1 $(BIN)/pytest -q -n auto -rP tests/faults

# The demo from a wheel with no extras, installed and run outside the checkout.
test-wheel:
	rm -rf dist .tools/wheel
	$(PYTHON) -m venv .tools/wheel
	.tools/wheel/bin/pip wheel --quiet --no-deps --wheel-dir dist .
	.tools/wheel/bin/pip install --quiet dist/*.whl
	cd "$$(mktemp -d)" && $(CURDIR)/.tools/wheel/bin/forge demo story > /dev/null

# The tests against a real Gitea, which this installs from conda-forge with micromamba.
test-gitea: .venv/.dev .tools/gitea
	FORGE_TEST_GITEA=$(CURDIR)/.tools/gitea/bin/gitea $(BIN)/pytest -q -m 'gitea and not browser'

# The tests that drive a real browser. Needs `chromium` on PATH, and installs Gitea as above and axe-core with npm.
test-browser: .venv/.dev .tools/gitea .tools/axe
	FORGE_TEST_GITEA=$(CURDIR)/.tools/gitea/bin/gitea FORGE_TEST_AXE=$(CURDIR)/.tools/axe/node_modules/axe-core/axe.min.js \
	FORGE_TEST_CHROMIUM=$$(command -v chromium || command -v chromium-browser) $(BIN)/pytest -q -n auto -m browser

bench: .venv/.dev
	$(BIN)/python -m benchmarks.speed $(BENCH_ARGS)

docs: .venv/.dev
	$(BIN)/python -m tests.docs.reference

.venv/.core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/.core

.tools/gitea:
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge gitea

.tools/axe:
	npm install --silent --no-audit --no-fund --no-save --prefix $(CURDIR)/$@ axe-core@4
