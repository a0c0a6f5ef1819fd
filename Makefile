PYTHON ?= python3
BIN := .venv/bin
CHECK_VERSION := import sys; sys.version_info >= (3, 11) or sys.exit("ensprune needs Python 3.11 \
	or later, not %d.%d. Name another: make run PYTHON=python3.12" % sys.version_info[:2])

.PHONY: run test test-browser lint docs

run: .venv/.installed
	$(BIN)/streamlit run app.py

test: .venv/.installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal -m "not browser" $(PYTEST_ARGS)

# One at a time: a server, its workers and Chromium already fill two cores.
test-browser: .venv/.installed-dev
	$(BIN)/pytest -m browser $(PYTEST_ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Afresh each time, so that the players follow the code and every link is checked.
docs: .venv/.installed-dev
	rm -rf build/site build/doctrees
	$(BIN)/python -m sphinx --fail-on-warning --quiet --doctree-dir build/doctrees docs build/site
	@echo "Open build/site/index.html"

# A .venv that a failed try left behind is made afresh. A sound one is kept.
.venv/.created:
	@$(BIN)/python -c 'import pip; $(CHECK_VERSION)' 2>/dev/null || \
	{ $(PYTHON) -c '$(CHECK_VERSION)' && $(PYTHON) -m venv --clear .venv; }
	@touch $@

.venv/.installed: pyproject.toml requirements.txt | .venv/.created
	$(BIN)/python -m pip install --no-input --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml requirements.txt | .venv/.created
	$(BIN)/python -m pip install --no-input --quiet --editable '.[dev]'
	touch $@ .venv/.installed
