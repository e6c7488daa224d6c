PYTHON ?= python3
SERVER_VENV ?= .venv/langgraph-dev
CLAUDE_CODE ?= .venv/claude-code
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt $(PIP_OPTIONS)
CPU_TORCH := --no-deps "$(shell grep ^torch== constraints.txt)+cpu; sys_platform == 'linux'"

.PHONY: install demo test lint bench oldest newest schema langgraph-dev claude-code typescript

install: .venv/installed

demo: install
	$(BIN)/cuaderno demo

test: install
	$(BIN)/pytest --numprocesses 2 --dist worksteal

bench: install
	$(BIN)/python -m benchmarks.speed --plot .venv/benchmarks.png

# The tests again, with the oldest version of each dependency that pyproject.toml allows laid over .venv.
oldest: install
	$(PIP) uv
	$(BIN)/uv pip compile pyproject.toml --extra openai --extra anthropic --resolution lowest-direct --quiet --no-annotate \
		| grep -vE '^(#|torch|triton|nvidia|cuda)' | grep -vixFf constraints.txt > .venv/oldest.txt
	rm -rf .venv/oldest
	$(BIN)/uv pip install --no-deps --target .venv/oldest --requirements .venv/oldest.txt
	PYTHONPATH=$(CURDIR)/.venv/oldest $(BIN)/pytest --numprocesses 2 --dist worksteal $(TESTS)

# The same with the newest LangGraph and LangChain, even where pyproject.toml doesn't allow them yet.
newest: install
	rm -rf .venv/newest
	$(BIN)/python -m pip install --disable-pip-version-check --no-deps --target .venv/newest \
		$$(grep -oE '^lang(graph|chain)[a-z-]*' constraints.txt)
	PYTHONPATH=$(CURDIR)/.venv/newest $(BIN)/pytest --numprocesses 2 --dist worksteal $(TESTS)

schema: install
	$(BIN)/python -m tests.database.test_schema

# The real `langgraph dev`, whose pins don't suit .venv. The full install must resolve beside it; the slim one is run.
langgraph-dev: install
	$(PIP) uv
	echo 'langgraph-cli[inmem]' | $(BIN)/uv pip compile pyproject.toml - --extra openai --extra anthropic --quiet > /dev/null
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(SERVER_VENV)
	$(BIN)/uv pip install --quiet --python $(SERVER_VENV) --reinstall-package cuaderno './slim[openai,anthropic]' 'langgraph-cli[inmem]'
	SERVER_VENV=$(SERVER_VENV) $(BIN)/pytest tests/langgraph_dev/real_server.py

# The real Claude Code against a stand-in for the API, with no network but loopback. Linux only.
claude-code: install
	npm install --prefix $(CLAUDE_CODE) --no-audit --no-fund --ignore-scripts @anthropic-ai/claude-code@2.1.358
	CLAUDE_CODE=$(abspath $(CLAUDE_CODE)) $(BIN)/python -m tests.integrations.real_claude_code

# The TypeScript client's types, from the server's routes.
typescript: install clients/typescript/node_modules
	$(BIN)/python clients/typescript/scripts/schema.py | node clients/typescript/scripts/generate.js > .venv/schema.ts
	mv .venv/schema.ts clients/typescript/src/schema.ts

clients/typescript/node_modules: clients/typescript/package-lock.json
	npm ci --prefix clients/typescript
	touch $@

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# On Linux, PyPI's torch brings gigabytes of CUDA. Unless pip already knows where to find the CPU build,
# it comes from PyTorch's own index, which is asked for nothing else.
.venv/installed: pyproject.toml clients/python/pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Cuaderno needs Python 3.11 or newer: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP) $(CPU_TORCH) 2>/dev/null || $(PIP) $(CPU_TORCH) --index-url https://download.pytorch.org/whl/cpu 2>/dev/null \
		|| echo "download.pytorch.org gave no CPU build of torch, so PyPI's is used, with gigabytes of CUDA."
	$(PIP) --editable '.[dev]' --editable clients/python
	$(BIN)/python -m compileall -q service clients/python
	touch $@
