# EgressIP is OVN-Kubernetes' kind, so its CRD is for tests only.
.PHONY: generate-egress
generate: generate-egress
generate-egress: $(CONTROLLER_GEN)
	$(CONTROLLER_GEN) object crd paths=./egress/api/ovnkube output:crd:dir=egress/egresstest
