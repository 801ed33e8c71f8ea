# Metal3's API module has no CRD, so the tests get one from its types.
.PHONY: generate-metal3
generate: generate-metal3
generate-metal3: $(CONTROLLER_GEN)
	dir=$$(mktemp -d) && \
	$(CONTROLLER_GEN) crd:maxDescLen=0,allowDangerousTypes=true paths=github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1 output:crd:dir=$$dir && \
	cp $$dir/metal3.io_baremetalhosts.yaml internal/metal3/ && rm -r $$dir
