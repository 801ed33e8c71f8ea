# The files that clusterctl installs the Cluster API provider from, laid out as a local repository.
PROVIDER_VERSION ?= v0.1.0
PROVIDER_DIR ?= $(BIN)/ipam-netclaim/$(PROVIDER_VERSION)
PROVIDER_PARTS := config/clusterapi/namespace.yaml $(wildcard config/crd/ipam.netclaim.io_*.yaml) \
  config/rbac/clusterapi/role.yaml config/rbac/clusterapi/leader_election.yaml config/clusterapi/provider.yaml

.PHONY: clusterctl generate-capi-crds

clusterctl:
	mkdir -p "$(PROVIDER_DIR)"
	cp config/clusterapi/metadata.yaml "$(PROVIDER_DIR)"
	for part in $(PROVIDER_PARTS); do echo ---; sed -e '/^---$$/{1d;}' -e 's|image: netclaim$$|image: $(IMAGE)|' $$part || exit; done \
	  > "$(PROVIDER_DIR)/ipam-components.yaml"

generate: generate-capi-crds

generate-capi-crds: $(CONTROLLER_GEN)
	$(CONTROLLER_GEN) crd:maxDescLen=0 output:crd:dir=$(BIN)/capicrd \
	  paths=sigs.k8s.io/cluster-api/api/core/v1beta2 paths=sigs.k8s.io/cluster-api/api/ipam/v1beta2
	cp $(BIN)/capicrd/cluster.x-k8s.io_clusters.yaml $(BIN)/capicrd/ipam.*.yaml config/clusterapi/capicrd
