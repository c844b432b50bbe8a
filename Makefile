PYTHON ?= python3
BIN := .venv/bin
NODE_MODULES := tests/server/typescript/node_modules
# Each process holds all the models, about 2 GB, and has one core: more threads would only spin.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadgroup --no-loadscope-reorder
ASK := $(BIN)/groundwell ask -d examples/shop

.PHONY: demo test test-quick check

demo: .venv/installed
	$(BIN)/groundwell index -d examples/shop
	@echo; $(call show,How many orders were cancelled in each shop?)
	@echo; $(call show,just started here. how much pto do we get)
	@echo; $(call show,How do I claim an expense?)
	@echo; $(call show,金卡会员打几折？)
	@echo; $(call show,What is the phone number of the person replacing the milk fridge?)
	@echo; $(call show,Why has the refund for order T1042 not arrived?)
	@echo; $(call show,What hygiene rating did the Leeds shop get?); test $$? -eq 3

show = echo "> $(1)"; $(ASK) "$(1)"

test: .venv/installed $(NODE_MODULES)
	$(PYTEST)

test-quick: .venv/installed
	$(PYTEST) -m "not slow"

check: .venv/installed
	scripts/check

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile -c constraints.txt -e ".[dev]"
	@# On every core, unlike pip. A few dependencies ship files that are not valid Python.
	$(BIN)/python -m compileall -qq -j0 -x '/tests?/' .venv/lib || true
	$(BIN)/python -m compileall -q agent app connectors core quality sdk server tools
	touch $@

$(NODE_MODULES): tests/server/typescript/package.json
	cd $(@D) && npm install --silent --no-package-lock
	touch $@
