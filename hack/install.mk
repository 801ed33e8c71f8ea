# What users install: the image, release binaries, and kustomize bases rendered from the chart.
# clusterctl refuses an image name without a host.
IMAGE ?= localhost/netclaim:$(PROVIDER_VERSION)
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
INSTALLERS := $(BIN)/installers/bin
export PATH := $(INSTALLERS):$(PATH)

.PHONY: image release generate-kustomize

image:
	docker build -t $(IMAGE) .

release:
	for p in $(PLATFORMS); do \
	  CGO_ENABLED=0 GOOS=$${p%-*} GOARCH=$${p#*-} go build -trimpath -ldflags=-s -o $(BIN)/release/netclaim-$$p ./cmd/netclaim || exit; \
	done

test: $(INSTALLERS)

generate: generate-kustomize

generate-kustomize: generate-roles $(INSTALLERS)
	for d in $(DOMAINS); do \
	  mkdir -p config/kustomize/$$d && \
	  echo 'resources: [generated.yaml]' >config/kustomize/$$d/kustomization.yaml && \
	  $(INSTALLERS)/helm template netclaim config/chart --namespace netclaim --values hack/kustomize-values.yaml --set $$d.enabled=true \
	    >config/kustomize/$$d/generated.yaml || exit; \
	done

# helm and kustomize: from conda-forge if micromamba is there, and otherwise from source.
$(INSTALLERS):
	if command -v micromamba >/dev/null; then \
	  micromamba create --yes --quiet --prefix $(@D) --override-channels --channel conda-forge kubernetes-helm=4.2.0 kustomize=5.8.1; \
	else \
	  export GOBIN=$@.partial && go install helm.sh/helm/v4/cmd/helm@v4.2.0 && \
	  go install sigs.k8s.io/kustomize/kustomize/v5@v5.8.1 && mv $$GOBIN $@; \
	fi
