# Tools and control-plane binaries are installed into bin/ on first use.
BIN := $(CURDIR)/bin
CONTROLLER_GEN := $(BIN)/controller-gen-v0.23.0
GOLANGCI_LINT := $(BIN)/golangci-lint-v2.15.0
WITH_CONTROL_PLANE := hack/with-control-plane
DOMAINS := $(patsubst controllers/%ctrl,%,$(wildcard controllers/*ctrl))

.PHONY: build demo test lint vet generate generate-roles check-generated

build:
	CGO_ENABLED=0 go build -trimpath -o $(BIN)/netclaim ./cmd/netclaim

# `make demo STAY=1` stays up for kubectl, and `make demo PARTS=egress` shows one domain.
demo:
	@$(WITH_CONTROL_PLANE) go run ./examples/demo $(if $(STAY),-stay) $(PARTS)

test:
	$(WITH_CONTROL_PLANE) go test -race -timeout 20m ./...

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run ./...
	cd benchmarks && $(GOLANGCI_LINT) run --build-tags goipam ./...

vet:
	go vet ./...
	cd benchmarks && go vet -tags goipam ./...

generate: generate-roles $(CONTROLLER_GEN)
	$(CONTROLLER_GEN) object crd $(addprefix paths=./,$(wildcard */api/v*)) output:crd:dir=config/crd

generate-roles: $(CONTROLLER_GEN)
	for d in $(DOMAINS); do \
	  $(CONTROLLER_GEN) rbac:roleName=netclaim-$$d paths=./controllers/$${d}ctrl output:rbac:dir=config/rbac/$$d || exit; \
	done

check-generated: generate
	go mod tidy -diff
	@changed=$$(git status --porcelain -- config '*zz_generated*' '*.yaml'); \
	test -z "$$changed" || { echo "Generated files differ from the last commit:"; echo "$$changed"; exit 1; }

$(CONTROLLER_GEN): PACKAGE := sigs.k8s.io/controller-tools/cmd/controller-gen
$(GOLANGCI_LINT): PACKAGE := github.com/golangci/golangci-lint/v2/cmd/golangci-lint
$(CONTROLLER_GEN) $(GOLANGCI_LINT):
	GOBIN=$(BIN) go install $(PACKAGE)@$(lastword $(subst -, ,$@))
	mv $(BIN)/$(notdir $(PACKAGE)) $@

include $(wildcard hack/*.mk)
