# Needs only Python 3.11+. uv installs from the lock file; where it is missing, it goes into .uv/.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.uv/bin/uv)
RUN := $(UV) run --frozen

.PHONY: run test lint

run: | $(UV)
	@exec $(RUN) --no-dev srsweb serve $(ARGS)

test: | $(UV)
	$(RUN) pytest $(ARGS)

lint: | $(UV)
	$(UV) lock --check
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy
	$(RUN) lint-imports
	$(RUN) python manage.py makemigrations --check --dry-run --settings tests.settings

.uv/bin/uv:
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet uv
