# `make test` needs only Go. Each other target says what else it needs.

SOURCES  := . examples/fantasy
MODULES  := $(SOURCES) fakes/sdktest reports/browsertest
# CI runs the RUNTIMES. The scoreboard has the others too.
RUNTIMES := ai-sdk langchain
SCORED   := $(RUNTIMES) fantasy mastra strands openai-agents langgraph
SYSTEMS  := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
VERSION  ?= $(shell git describe --tags --always --dirty 2>/dev/null)
STAMP    := -X github.com/turndrill/turndrill/internal/buildinfo.stamped=$(VERSION)

SUBJECT_ai-sdk        := node examples/ai-sdk/adapter.mjs
SUBJECT_langchain     := node examples/langchain/adapter.mjs
SUBJECT_fantasy       := bin/fantasy
SUBJECT_mastra        := node examples/mastra/adapter.mjs
SUBJECT_strands       := node examples/strands/adapter.mjs
SUBJECT_openai-agents := .tools/openai-agents/bin/python examples/openai-agents/adapter.py
SUBJECT_langgraph     := .tools/langgraph/bin/python examples/langgraph/adapter.py

.PHONY: kits build test race vet lint lint-js lint-py sdktest recordings browser mutants interop scoreboard docs bench soak dist
.PHONY: bin/fantasy

build:
	go build -ldflags '$(STAMP)' -o bin/turndrill ./cmd/turndrill

test:
	go test ./...

# The race detector is slow, so it gets the packages that run things at once, and one test that starts an agent.
# Each process that they start would otherwise sleep for a second as it ends.
race: export GORACE = atexit_sleep_ms=0
race:
	go test -race -short ./fakes ./runtime/... ./verdict $(addprefix ./internal/,gateway probe serve subject trial)
	go test -race -short ./cmd/turndrill -run TestScripts/agent_bugs

vet:
	for module in $(SOURCES); do go -C $$module vet ./... || exit; done

# Needs golangci-lint and actionlint.
lint:
	for module in $(MODULES); do (cd $$module && golangci-lint run --allow-parallel-runners ./...) || exit; done
	actionlint examples/ci/github-sharded.yml

# ESLint and tsc. Needs Node 22 or later. tsc reads the types of the examples' libraries, so it installs missing ones.
LIBRARIES := $(patsubst %/package-lock.json,%/node_modules,$(wildcard examples/*/package-lock.json))
lint-js: node_modules $(filter-out $(wildcard $(LIBRARIES)),$(LIBRARIES))
	node_modules/.bin/eslint --max-warnings 0 .
	node_modules/.bin/tsc
	node_modules/.bin/prettier --check 'kits/node/src' 'examples/{ai-sdk*,coding-agents,langchain,mastra,node,portkey,strands}/**/*.mjs'

node_modules: package-lock.json
	npm ci --no-audit --no-fund --ignore-scripts
	touch $@

# ruff on the Python files, and mypy on those that are not tests. Needs micromamba.
# mypy takes a folder at a time, since several hold a file of the same name.
PYTHON_LINT  ?= .tools/python-lint
PYTHON_FILES  = $(shell $(PYTHON_LINT)/bin/ruff check --show-files | grep '\.py$$' | grep -vE '/(testdata/.*|test_[^/]*|conftest\.py)$$')
lint-py: $(PYTHON_LINT)/bin/mypy
	$(PYTHON_LINT)/bin/ruff check
	$(foreach folder,$(sort $(dir $(PYTHON_FILES))),$(PYTHON_LINT)/bin/mypy \
		$(foreach file,$(PYTHON_FILES),$(if $(filter $(folder),$(dir $(file))),$(file))) &&) true

$(PYTHON_LINT)/bin/mypy:
	micromamba create --yes --quiet --prefix $(abspath $(PYTHON_LINT)) --channel conda-forge ruff=0.16 mypy=2.3

# The vendors' own Go SDKs against the fakes.
sdktest:
	go -C fakes/sdktest test ./...

# How closely the fakes agree with recorded traffic. docs/fakes.md says what RECORDINGS=FILE must hold.
recordings:
	go run ./tools/recordings $(RECORDINGS)

# report.html in a browser. Needs Chromium or Chrome on PATH, and fails without one.
browser:
	go -C reports/browsertest test ./...

mutants:
	go run ./tools/mutants/cmd/mutants $(FLAGS)

%/node_modules: %/package-lock.json
	npm ci --prefix $* --no-audit --no-fund --ignore-scripts
	touch $@

bin/fantasy:
	go -C examples/fantasy build -o ../../bin/fantasy .

# Real runtimes, held to their baselines. Needs Node 22 or later, and Python 3.
# FLAGS=--update-baseline records new results.
interop: interop-python interop-hardened interop-probe interop-service $(RUNTIMES:%=interop-%)

interop-ai-sdk: examples/ai-sdk/node_modules
interop-langchain: examples/langchain/node_modules
interop-fantasy: bin/fantasy
interop-mastra: examples/mastra/node_modules
interop-strands: examples/strands/node_modules
interop-openai-agents: .tools/openai-agents/installed
interop-langgraph: .tools/langgraph/installed

# LangChain is slow, so `make interop` tries it on one dialect. `make interop-langchain` and `make scoreboard` try all five.
interop: CASES_langchain = --dialect openai-chat

# These spend so long on the processor, to start and on each step, that the usual limits would take them for hung.
interop-mastra interop-openai-agents interop-langgraph: SLOW = --timeout-scale 3 --jobs 8

# These cannot share an environment: LangChain's conda package needs another version of the Agents SDK.
PACKAGES_openai-agents := python=3.12 openai-agents=0.10.5
PACKAGES_langgraph     := python=3.12 langchain=1.2.13 langgraph=1.1.3 langchain-openai=1.1.11
.tools/%/installed:
	micromamba create --yes --quiet --prefix $(abspath $(@D)) --channel conda-forge $(PACKAGES_$*) pip hatchling editables
	$(@D)/bin/python -m pip install --quiet --no-index --no-build-isolation --editable kits/python
	touch $@

$(SCORED:%=interop-%): interop-%: build
	bin/turndrill certify --baseline examples/$*/baseline.txt --out out/interop/$*/certify \
		$(CASES_$*) $(SLOW) $(FLAGS) -- $(SUBJECT_$*)
	$(if $(wildcard examples/$*/found/*.txtar),bin/turndrill drill examples/$*/found/*.txtar \
		--baseline examples/$*/found/baseline.txt --out out/interop/$*/drills $(FLAGS) -- $(SUBJECT_$*))

interop-python: build
	bin/turndrill certify --require core+certified -- python3 examples/python/adapter.py

HARDENED := core fallback recovery context valve replay switch
interop-hardened: build examples/ai-sdk-hardened/node_modules
	bin/turndrill certify $(HARDENED:%=--require %+certified) \
		--out out/interop/ai-sdk-hardened/certify -- node examples/ai-sdk-hardened/adapter.mjs

# The LangGraph service must show each of its four bugs, and pass once it is mended. Needs micromamba.
SERVICE_ENV   ?= .tools/service
SERVICE       := --env 'LEDGER={{dir}}/ledger.jsonl' --effects '{{dir}}/ledger.jsonl' \
	-- $(SERVICE_ENV)/bin/python examples/service/service.py
SERVICE_PROBE := bin/turndrill probe --script examples/service/refund.yaml --redeliver \
	--request 'POST /jobs' --body @examples/service/job.json
interop-service: export LANGSMITH_TRACING = false
interop-service: build $(SERVICE_ENV)/bin/python
	mkdir -p out/service
	$(SERVICE_PROBE) --fault early_end,early_end@last-value,auth_401 --jobs 1 $(SERVICE) > out/service/bugs.txt; test $$? = 1
	grep 'refund ran with .*"cents": 12}' out/service/bugs.txt
	for kind in tool-ran-on-cut-arguments cut-answer-passed-off cut-answer-relayed tool-ran-twice; do \
		grep "^CRITICAL  $$kind " out/service/bugs.txt || exit; \
	done
	$(SERVICE_PROBE) --sweep --jobs 6 $(SERVICE) --mended
	test $$(wc -l < examples/service/incident.txtar) -le 15
	bin/turndrill drill examples/service/incident.txtar $(SERVICE) > out/service/incident.txt; test $$? = 1
	grep '^CRITICAL  cut-answer-passed-off ' out/service/incident.txt
	bin/turndrill drill examples/service/incident.txtar $(SERVICE) --mended

$(SERVICE_ENV)/bin/python:
	micromamba create --yes --quiet --prefix $(abspath $(SERVICE_ENV)) --channel conda-forge \
		python=3.12 langgraph=1.1.3 langchain-openai=1.1.11

interop-probe: build examples/probe/node_modules
	bin/turndrill probe -- node examples/probe/careful.mjs 'Say hello'
	bin/turndrill probe --fault early_end -- node examples/probe/naive.mjs 'Say hello' | grep -A 1 '^FAIL .*CORE-4'

# Real gateways, held to their baselines, with no network but loopback. Needs Linux, Node 22 or later, and micromamba.
GATEWAYS := portkey litellm
.PHONY: gateways
gateways: $(GATEWAYS:%=interop-%)

interop-portkey: examples/portkey/node_modules
interop-litellm: .tools/litellm/bin/litellm
interop-litellm: export PATH := $(abspath .tools/litellm/bin):$(PATH)

# Each Gemini stream that is cut inside a frame freezes LiteLLM, which costs two starts. One such case is enough here.
CASES_litellm := --run '*/*/anthropic' --run '*/*/openai-*' \
	--run core/cut-text/gemini --run core/unfinished-malformed/gemini

$(GATEWAYS:%=interop-%): interop-%: build
	tools/loopback-only bin/turndrill certify --gateway examples/$*/gateway.yaml $(CASES_$*) \
		--baseline examples/$*/baseline.txt --out out/interop/$*/certify $(FLAGS)

# The conda package leaves out what the proxy needs.
.tools/litellm/bin/litellm:
	micromamba create --yes --quiet --prefix $(abspath .tools/litellm) --channel conda-forge python=3.12 litellm=1.82.6 \
		apscheduler backoff boto3 cryptography email-validator fastapi orjson polars pyjwt pynacl python-multipart rich \
		uvicorn uvloop websockets

# Real coding agents, held to their baselines, with no network but loopback. Needs Linux, and Node 22 or later.
AGENTS := gemini-cli codex opencode
.PHONY: agents
agents: $(AGENTS:%=interop-%)

$(AGENTS:%=interop-%): export PATH := $(abspath examples/coding-agents/node_modules/.bin):$(PATH)
# opencode is slow to start, and a case of the resume profile starts it twice.
interop-opencode: ONLY = --dialect anthropic --jobs 24 --profile core --profile recovery --profile replay --profile switch

$(AGENTS:%=interop-%): interop-%: build examples/coding-agents/node_modules/installed
	tools/loopback-only bin/turndrill certify --preset $* --timeout-scale 3 $(ONLY) \
		--baseline examples/coding-agents/$*.txt --out out/interop/$*/certify $(FLAGS)

# The agents are bundles, so their versions need no lock file. opencode's install script links the binary for this machine.
examples/coding-agents/node_modules/installed: examples/coding-agents/package.json
	npm install --prefix $(<D) --no-audit --no-fund --ignore-scripts
	tools/loopback-only node $(@D)/opencode-ai/postinstall.mjs
	touch $@

# Records every subject's baseline, and writes the scoreboard from their reports. It takes about half an hour.
scoreboard: FLAGS = --update-baseline
scoreboard: $(SCORED:%=interop-%) interop-hardened gateways agents
	tools/loopback-only go run ./tools/scoreboard out/interop

# Rewrites the references and schemas that come from the code.
docs:
	go test ./cmd/turndrill -run TestReferences -update
	go test ./reports ./runtime/protocol ./internal/journal -update
	go test ./kits -update

# Needs wrk, and Node 22 or later.
bench: bench/aimock/node_modules examples/ai-sdk/node_modules examples/langchain/node_modules
	go run ./bench suite
	go run ./bench serve
	go run ./bench explore
	go run ./bench release

soak:
	go run ./bench soak

dist:
	rm -rf dist
	for system in $(SYSTEMS); do \
		export CGO_ENABLED=0 GOOS=$${system%/*} GOARCH=$${system#*/}; \
		go build -trimpath -ldflags '-s -w $(STAMP)' -o dist/turndrill-$$GOOS-$$GOARCH$$(go env GOEXE) ./cmd/turndrill || exit; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) turndrill-* > SHA256SUMS

# Tests the three kits, and installs each outside the checkout. Needs Node 22 or later, and micromamba.
PYTHON_KIT := .tools/python-kit
kits: node_modules $(PYTHON_KIT)/bin/pytest
	go test ./kits -count 1 -python $(abspath $(PYTHON_KIT))/bin/python

# The oldest Python that the kit supports.
$(PYTHON_KIT)/bin/pytest:
	micromamba create --yes --quiet --prefix $(abspath $(PYTHON_KIT)) --channel conda-forge python=3.10 pip hatchling pytest
