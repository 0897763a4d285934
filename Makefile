# Needs only Python. uv installs from the lock file; where it is missing, it goes into .uv/.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.uv/bin/uv)
RUN := $(UV) run --frozen
DEV := $(RUN) --group dev

# numba has no wheel for Python 3.14 on an Intel Mac, so there uv must choose an earlier Python.
ifeq ($(shell uname -sm),Darwin x86_64)
export UV_PYTHON ?= >=3.11,<3.14
endif
# The tests start many processes, and without stored bytecode each would compile every module.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-all test-js lint

run: | $(UV)
	@exec $(RUN) srsweb serve $(ARGS)

test: | $(UV)
	$(RUN) --group test pytest --quick -n auto --maxprocesses 4 --dist worksteal $(ARGS)

# Three processes suit two cores, because one of them runs the tests that mostly wait.
test-all: test-js | $(UV)
	$(DEV) pytest -n 3 --dist loadgroup --no-loadscope-reorder $(ARGS)

test-js: node_modules
	npm test

lint: node_modules | $(UV)
	$(UV) lock --check
	$(DEV) ruff check
	$(DEV) ruff format --check
	$(DEV) mypy
	$(DEV) lint-imports
	$(DEV) python manage.py makemigrations --check --dry-run --settings tests.settings
	npm run lint
	npm run typecheck

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	@touch $@

.uv/bin/uv:
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet uv
