PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DATA ?= ../shared
# The release that the tests were written against; any from 2.7 on should do.
TORCH ?= torch==2.13.0
CORPORA ?= $(DATA)/corpora/train

.PHONY: demo test test-browser bench models trigrams verdict code-pages match-classifier word-confidence translation-confidence

demo: $(VENV)/.installed
	$(BIN)/uncipher solve examples/cryptogram.txt

# Each test process keeps BLAS and PyTorch to one thread; threads that spin would starve the other.
test: $(VENV)/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

# The workbench, end to end. It needs Chromium or Chrome: on the PATH, or named by CHROMIUM.
test-browser: $(VENV)/.dev-installed
	$(BIN)/pytest tests/browser/test_workbench.py

bench: $(VENV)/.dev-installed
	$(BIN)/python -m benchmarks --data $(DATA)

# The small tables that tell clear text from cipher, from the bundled models.
trigrams: $(VENV)/.installed
	$(BIN)/python -m benchmarks.make_trigrams

# The weights behind the verdict of `solve`: about twenty minutes. It must follow any change to solver/doubts.py.
verdict: $(VENV)/.installed
	$(BIN)/python -m benchmarks.verdict --data $(DATA)

# The letters' shares by which legacy code pages are told apart.
code-pages: $(VENV)/.installed
	$(BIN)/python -m benchmarks.code_pages --data $(DATA) --fit

# The weights of the network that weighs word codes' candidates: about ten minutes. `make word-confidence` must follow.
match-classifier: $(VENV)/.installed
	$(BIN)/python -m benchmarks.fit_match_classifier --data $(DATA)

# The punctuation detector and the confidence of word keys: about 25 minutes, or one with the solved cases in
# .word_cases_cache. Delete that folder after a change to a search.
word-confidence: $(VENV)/.installed
	$(BIN)/python -m benchmarks.fit_punctuation --data $(DATA)
	$(BIN)/python -m benchmarks.fit_word_confidence --data $(DATA)

# The weights behind a translator's verdict: about half an hour the first time, and seconds after that.
translation-confidence: $(VENV)/.installed
	$(BIN)/python -m benchmarks.fit_translation_confidence --data $(DATA)

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

# kenlm is built from source. Without a C++ compiler, the tests that compare with it are skipped.
$(VENV)/.dev-installed: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable '.[dev]' $(TORCH)
	$(BIN)/pip install --quiet kenlm || echo "kenlm did not build, so the tests that use it will be skipped"
	touch $@

# The bundled models, 41 MB in all. `make models` rebuilds every one, `make model-en` just English.
# `make trigrams` and `make verdict` must follow.
ACCENTED := cs de es fr hu it pl pt ru sv
TRAIN = $(BIN)/uncipher model train $(CORPORA)/$* --lang $* --credit "CC BY-SA 4.0; sources in uncipher/lm/bundled/LICENSE.md"
BUNDLED := src/uncipher/lm/bundled

models: $(addprefix model-,en la nl $(ACCENTED))

model-%: $(VENV)/.installed
	$(TRAIN) $(if $(filter en,$*),--order 8 --size 20MB,--order 6 --word-order 2 --size 1150kB) -o $(BUNDLED)/$*.model
	$(if $(filter $(ACCENTED),$*),$(TRAIN) --accents --order 6 --word-order 2 --size 600kB -o $(BUNDLED)/$*-accents.model)
	$(if $(filter es,$*),$(TRAIN) --alphabet abcdefghijklmnñopqrstuvwxyz --order 6 --word-order 2 --size 1150kB -o $(BUNDLED)/es-tilde.model)
