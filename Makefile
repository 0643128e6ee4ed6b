PYTHON ?= python3
VENV ?= .venv
PAGES ?= docs
BIN := $(abspath $(VENV))/bin
PIP := "$(BIN)/python" -m pip install --quiet --constraint constraints.txt
SITE := import sysconfig; print(sysconfig.get_path("purelib"))
TORCH := $(shell grep '^torch==' constraints.txt)

.PHONY: install demo test test-browser test-crashes test-forge test-live lint types smoke bench

install: $(VENV)/installed

# PyPI's torch for Linux brings gigabytes of CUDA, so the CPU build goes in first: from wherever pip is set to
# look, or else from PyTorch's own index.
$(VENV)/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "wikimem needs Python 3.11 or later. Run: make PYTHON=python3.11 …")'
	$(PYTHON) -m venv "$(VENV)"
	@echo "Installing into $(VENV). This takes a few minutes, once."
	@if [ "$$(uname)" = Linux ]; then \
		$(PIP) --no-deps '$(TORCH)+cpu' 2>/dev/null || \
		$(PIP) --no-deps --index-url https://download.pytorch.org/whl/cpu '$(TORCH)'; \
	fi
	$(PIP) --editable '.[dev]'
	@touch "$@"

demo: install
	@rm -rf build/demo
	@PATH="$(BIN):$$PATH" bash examples/demo.sh build/demo

test: install
	"$(BIN)/pytest"

# The web page in a real Chromium or Chrome, from the PATH or WIKIMEM_TEST_BROWSER.
test-browser: install
	"$(BIN)/pytest" -m browser

# A kill, and a full disk, at every step of each kind of write.
test-crashes: install
	"$(BIN)/pytest" -m slow

# The round of review against a real Gitea, which the tests start on loopback.
test-forge: install $(if $(shell command -v gitea),,build/gitea/bin/gitea)
	PATH="$$PATH:$(abspath build/gitea/bin)" "$(BIN)/pytest" -m forge

build/gitea/bin/gitea:
	@command -v micromamba >/dev/null || { \
		echo "make test-forge needs Gitea. Put gitea on the PATH, or install micromamba, which fetches it."; exit 1; }
	micromamba create --yes --quiet --prefix "$(abspath build/gitea)" --override-channels --channel conda-forge gitea

test-live: install
	"$(BIN)/pytest" -m live

# make bench PAGES=FOLDER [QUESTIONS=FILE] [ONLY="warm cold"]
bench: install build/peers/installed
	"$(BIN)/python" bench/run.py "$(PAGES)" --peers build/peers/bin/python \
		$(if $(QUESTIONS),--questions "$(QUESTIONS)") $(if $(ONLY),--only $(ONLY))

# The peer's pins stay out of our environment, whose torch and sentence-transformers it borrows.
build/peers/installed: | install
	"$(BIN)/python" -m venv build/peers
	"$(BIN)/python" -c '$(SITE)' >"$$(build/peers/bin/python -c '$(SITE)')/borrowed.pth"
	build/peers/bin/python -m pip install --quiet memsearch==0.4.23
	@touch "$@"

lint: install
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/lint-imports" --no-cache

# The repository's root is the package, whatever the clone is called, so mypy gets it under its real name.
types: install
	@mkdir -p build/types/wikimem
	@for name in __init__.py agent indexer wiki; do ln -sfn "../../../$$name" "build/types/wikimem/$$name"; done
	cd build/types && "$(BIN)/mypy" --config-file ../../pyproject.toml --strict -p wikimem

smoke: install
	PATH="$(BIN):$$PATH" bash .ci/smoke
