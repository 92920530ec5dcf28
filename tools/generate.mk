BUF := tools/node_modules/.bin/buf

.PHONY: generate
generate: $(BUF) .cache/proto
	rm -rf gen/go
	$(BUF) format -w proto
	$(BUF) generate

$(BUF): tools/package-lock.json
	cd tools && npm ci --no-audit --no-fund
	touch $@

.cache/proto: tools/go.mod tools/protodeps/main.go
	rm -rf $@
	cd tools && GOBIN=$(CURDIR)/.cache/bin go install tool && go run ./protodeps ../$@
