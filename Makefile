PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --only-binary :all: --constraint constraints.txt

.PHONY: run test check benchmark model head qt-libraries

run: .venv/app qt-libraries
	@if $(BIN)/python -c 'from facefit.app.qt import has_display; raise SystemExit(not has_display())'; then \
		$(BIN)/facefit; \
	else \
		out=demo-output/$$(date +%Y%m%d-%H%M%S); \
		echo "There is no display, so the demo is tracked into $$out instead."; \
		$(BIN)/facefit track demo --csv $$out/demo.csv --video $$out/demo.mp4; \
	fi

test: .venv/dev qt-libraries
	$(BIN)/pytest --numprocesses 2 --dist worksteal

# mypy and import-linter need the folders under their installed name, which a link gives them.
check: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd "$$(mktemp -d)" && trap 'rm -r "$$PWD"' EXIT && ln -s "$(CURDIR)" facefit && \
		facefit/$(BIN)/mypy --config-file facefit/pyproject.toml -p facefit.core -p facefit.app && \
		facefit/$(BIN)/lint-imports --no-cache facefit/pyproject.toml

benchmark: .venv/dev
	$(BIN)/python benchmarks/run.py

model: .venv/app
	$(BIN)/facefit train "$(FACEFIT_DATA)/faces/train" --out models/face68.npz --seed 0 --hold-out 0 --force \
		--licence "Non-commercial use only: trained on 300-W, and on AFLW with MERL-RAV's labels"

head: .venv/app
	$(BIN)/python -m facefit.core.training.head_file "$(FACEFIT_DATA)/head/ict-facekit.npz" models/head.npz

# As root on Debian or Ubuntu, install what Qt lacks. Anyone else is told the command.
qt-libraries: .venv/app
	@if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		packages=$$($(BIN)/python -c 'from facefit.app.qt import DEBIAN_PACKAGES as p; print(p)'); \
		apt-get install --simulate $$packages 2>&1 | grep -Eq '^(Inst|E:)' || exit 0; \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$packages >/dev/null; \
	fi
	@$(BIN)/python -c 'import sys; sys.excepthook = lambda _, error, __: print(error); \
		from facefit.app.qt import start_qt; start_qt(display=False)'

.venv/app: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "facefit needs Python 3.15 or later: make PYTHON=python3.15")'
	$(PYTHON) -m venv --clear .venv
	$(INSTALL) --editable .
	@touch $@

.venv/dev: .venv/app
	$(INSTALL) --editable '.[dev]'
	@touch $@
