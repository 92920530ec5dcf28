# `make help` lists the targets. What they install goes into .cache or a node_modules folder.
.DEFAULT_GOAL := build
.DELETE_ON_ERROR:

include tools/generate.mk

# Tests, linters and releases compile alike, so the tests run what ships and all share one build cache.
export CGO_ENABLED ?= 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath
# Cloud SDKs would otherwise look for a metadata service.
export AWS_EC2_METADATA_DISABLED := true
# The linter caches findings with absolute paths, so two checkouts must not share a cache.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST ?= dist
PACKAGES ?= ./...
# Tests mostly wait for servers, so a few more than there are cores can run at once.
TESTFLAGS ?= -p 3 -parallel 4
TESTTIMEOUT ?= 30m
# Property tests draw the same cases in every run. 0 draws new ones.
export RAPID_SEED ?= 1
CONCURRENT := ./gateway $(addprefix ./gateway/internal/,alert bodies budget capture catalog intake receive sender store transport)
# A count of runs: with a duration, Go 1.26 can fail a target just because time ran out.
FUZZTIME ?= 50000x

GOLANGCI_LINT := .cache/conda/golangci-lint/bin/golangci-lint
BASELINE := tools/baseline.binpb
GENERATED := gen openapi gateway/internal/console/api.d.ts gateway/internal/console/assets/vendor
SKIPS := .cache/test-skips
WITH_BINARY := DLQ_TEST_BINARY="$(CURDIR)/bin/dlq"

.PHONY: help build test test-full test-race lint check-generated breaking baseline fuzz faults faults-clusters bench screenshot dist

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "%-16s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build bin/dlq
	go build -ldflags "-X main.version=$(VERSION)" -o bin/dlq ./cmd/dlq

test: build ## Run the tests, installing the servers that they need
	@mkdir -p .cache && rm -f $(SKIPS)
	@$(WITH_BINARY) DLQ_TEST_SKIPS="$(CURDIR)/$(SKIPS)" go test -count=1 -timeout $(TESTTIMEOUT) $(TESTFLAGS) $(PACKAGES); \
	status=$$?; \
	if [ -s $(SKIPS) ]; then printf '\nSkipped:\n'; sort -u $(SKIPS) | sed 's/^/  /'; fi; \
	exit $$status

test-full: ## Run the tests, with the slow ones on clusters and real frameworks
	DLQ_TEST_FULL=1 $(MAKE) test TESTTIMEOUT=90m

test-race: ## Run the concurrent packages under the race detector, which needs a C compiler
	CGO_ENABLED=1 go test -race -count=1 -timeout $(TESTTIMEOUT) $(TESTFLAGS) $(CONCURRENT)

lint: $(GOLANGCI_LINT) $(BUF) .cache/proto $(TYPESCRIPT_ENV) lint-sdks lint-java ## Run every linter and type checker
	$(BUF) lint proto
	$(BUF) format --diff --exit-code proto
	$(TSC) --project gateway/internal/console
	$(GOLANGCI_LINT) run $(PACKAGES)

$(GOLANGCI_LINT):
	micromamba create --yes --quiet --prefix "$(CURDIR)/.cache/conda/golangci-lint" --override-channels --channel conda-forge golangci-lint=2.12

check-generated: ## Regenerate, and fail if that changed anything
	rm -rf .cache/generated && mkdir -p .cache/generated && cp -R $(GENERATED) .cache/generated
	$(MAKE) generate
	@for path in $(GENERATED); do \
		diff -ru -x __pycache__ .cache/generated/$$(basename $$path) $$path || { echo "$$path was stale: commit what make generate wrote." >&2; exit 1; }; \
	done

breaking: $(BUF) .cache/proto ## Fail if proto/ breaks clients of the baseline
	$(BUF) breaking proto --against $(BASELINE) --exclude-imports

baseline: $(BUF) .cache/proto ## Make today's proto/ the baseline
	$(BUF) build proto --exclude-source-info --output $(BASELINE)

fuzz: ## Run each fuzz target for FUZZTIME
	@go list -f '{{.Dir}}' $(PACKAGES) | while read -r dir; do \
		for target in $$(find "$$dir" -maxdepth 1 -name '*_test.go' -exec sed -n 's/^func \(Fuzz[[:alnum:]_]*\)(.*/\1/p' {} +); do \
			echo "$$target in $$dir"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 200x "$$dir" || exit; \
		done; \
	done

faults: build ## Run the full fault schedule
	$(WITH_BINARY) DLQ_FAULTS=full go test -count=1 -timeout 60m -v ./tests/faults

faults-clusters: build ## Run over 1,000 faults on clusters of NATS, RabbitMQ and Kafka
	$(WITH_BINARY) bash tests/faults/clusters.sh

bench: build ## Measure speed beside baselines; CONTRIBUTING.md lists the settings
	$(WITH_BINARY) DLQ_BENCH="$${DLQ_BENCH:-default}" go test -count=1 -timeout 0 -v -run '^TestBench$$' ./tests/bench

screenshot: build ## Redraw docs/images/console.png from the demo
	$(WITH_BINARY) DLQ_TEST_PICTURE="$(CURDIR)/docs/images/console.png" go test -count=1 -run '^TestFromOverviewToFinishedReplay$$' ./tests/console

dist: ## Build archives and checksums for PLATFORMS in DIST
	bash tools/dist.sh "$(VERSION)" "$(DIST)" $(PLATFORMS)
