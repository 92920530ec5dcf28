# Generates code from proto/, and builds and lints the SDKs. Run from the repository root.
NODE_TOOLS := tools/node_modules/.bin
BUF := $(NODE_TOOLS)/buf
PYTHON_TOOLS := .cache/conda/python/bin
PYTHON_ENV := .cache/conda/python/.installed
PYTHON_EXTRAS := .cache/downloads/python-extras
TYPESCRIPT_ENV := sdk/typescript/node_modules/.package-lock.json
TSC := sdk/typescript/node_modules/.bin/tsc
MVN := mvn --batch-mode --quiet
GRPC_JAVA_VERSION := 1.85.1
GRPC_JAVA := .cache/maven/protoc-gen-grpc-java/$(GRPC_JAVA_VERSION)

.PHONY: generate
generate: $(BUF) .cache/proto $(PYTHON_ENV) $(GRPC_JAVA) ## Generate the Go, Python, TypeScript and Java clients, the OpenAPI spec and the console's types and Preact
	$(BUF) format -w proto
	rm -rf gen/go gen/python gen/typescript gen/java
	$(BUF) generate
	$(PYTHON_TOOLS)/python tools/correct_openapi.py
	$(BUF) generate --template tools/buf.gen.google.yaml
	bash tools/vendor_preact.sh
	$(BUF) generate --template tools/buf.gen.java.yaml
# protoc repeats a field's comment on each of its accessors, which is a third of the code.
	find gen/java -name '*Proto.java' -exec sed -i -e '\|^ */\*\*.*\*/$$|d' -e '\|^ */\*\*|,\|\*/$$|d' {} +

.PHONY: sdk-packages sdk-wheel sdk-tarball
sdk-packages: sdk-wheel sdk-tarball ## Build the Python wheel and the npm tarball in dist/

sdk-wheel: $(PYTHON_ENV)
	rm -f dist/dlq_gateway-*.whl
	cd sdk/python && $(CURDIR)/$(PYTHON_TOOLS)/python -m hatchling build --target wheel --directory $(CURDIR)/dist

sdk-tarball: $(TYPESCRIPT_ENV)
	mkdir -p dist
	rm -rf dist/dlq-gateway-sdk-*.tgz sdk/typescript/dist
	cd sdk/typescript && npm pack --loglevel warn --pack-destination $(CURDIR)/dist

.PHONY: lint-sdks
lint-sdks: $(BUF) $(PYTHON_EXTRAS)/.installed $(TYPESCRIPT_ENV) ## Lint and type-check the handwritten Python and TypeScript
	$(PYTHON_TOOLS)/ruff check
	$(PYTHON_TOOLS)/ruff format --check
	PYTHONPATH=$(PYTHON_EXTRAS) $(PYTHON_TOOLS)/mypy
	$(TSC) --project sdk/typescript
	$(NODE_TOOLS)/eslint --max-warnings 0

.PHONY: lint-java
lint-java: ## Run Checkstyle on the handwritten Java
	$(MVN) --file sdk/java --non-recursive checkstyle:check

$(GRPC_JAVA):
	rm -rf $(@D)
	$(MVN) org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy -DoutputDirectory=$(CURDIR)/$(@D) -Dmdep.stripVersion -Dmdep.stripClassifier \
		-Dartifact=io.grpc:protoc-gen-grpc-java:$(GRPC_JAVA_VERSION):exe:linux-$(subst aarch64,aarch_64,$(shell uname -m))
	chmod +x $(@D)/protoc-gen-grpc-java.exe
	touch $@

$(BUF): tools/package-lock.json
	cd tools && npm ci --no-audit --no-fund
	touch $@

$(TYPESCRIPT_ENV): sdk/typescript/package-lock.json
	cd sdk/typescript && npm ci --no-audit --no-fund

$(PYTHON_ENV): tools/conda.txt
	rm -rf $(@D)
	micromamba create --yes --quiet --prefix $(CURDIR)/$(@D) --override-channels --channel conda-forge --file $<
	touch $@

$(PYTHON_EXTRAS)/.installed: sdk/python/tests/requirements.txt $(PYTHON_ENV)
	rm -rf $(@D)
	$(PYTHON_TOOLS)/python -m pip install --quiet --root-user-action ignore --target $(@D) --requirement $<
	touch $@

.cache/proto: tools/go.mod tools/protodeps/main.go
	rm -rf $@
	cd tools && GOBIN=$(CURDIR)/.cache/bin go install tool && go run ./protodeps ../$@
