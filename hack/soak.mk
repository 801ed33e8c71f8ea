# `make soak DURATION=2m SEED=7 PARTS="netbox ovn"`; by default ten minutes, a random seed and all domains.
DURATION ?= 10m

.PHONY: soak

soak:
	go build -o $(BIN)/ ./cmd/netclaim ./internal/soak
	@$(WITH_CONTROL_PLANE) $(BIN)/soak -netclaim $(BIN)/netclaim -duration $(DURATION) $(if $(SEED),-seed $(SEED)) $(PARTS)
