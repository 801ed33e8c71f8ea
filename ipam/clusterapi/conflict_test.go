package clusterapi_test

import (
	"fmt"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ipam"
	"github.com/netclaim/netclaim/ipam/clusterapi"
)

func TestARecordHoldsUpAnotherClaimOnlyIfItMayBeTrue(t *testing.T) {
	small := clusterapi.PoolKey{Namespace: "tenant", Name: "small"}
	from := func(key clusterapi.PoolKey, addr string) clusterapi.Holding {
		h := at(addr)
		h.Pool = key
		return h
	}
	const fixed, chosen = "10.0.0.2", "10.0.0.3"
	for name, test := range map[string]struct {
		claim, record string // without a record it wants its fixed address
		rival         clusterapi.Sighting
		waits         bool
	}{
		"another provider's":     {claim: "api", rival: clusterapi.Sighting{Recorded: from(clusterapi.PoolKey{}, fixed)}},
		"from a missing pool":    {claim: "api", rival: clusterapi.Sighting{Recorded: from(clusterapi.PoolKey{Name: "none"}, fixed)}},
		"from outside its pool":  {claim: "web", record: chosen, rival: clusterapi.Sighting{Recorded: from(small, chosen)}},
		"against its IPAddress":  {claim: "api", rival: clusterapi.Sighting{Recorded: at(fixed), Stored: at("10.0.0.9")}},
		"against entry and copy": {claim: "api", record: fixed, rival: clusterapi.Sighting{Recorded: at(fixed)}},
		// These rivals' machines may have the address.
		"from before the entry": {claim: "api", rival: clusterapi.Sighting{Recorded: at(fixed)}, waits: true},
		"as good as the other":  {claim: "web", record: chosen, rival: clusterapi.Sighting{Recorded: at(chosen)}, waits: true},
	} {
		t.Run(name, func(t *testing.T) {
			var book clusterapi.Book
			book.SetPool(parse(t, lan, `"addresses":["10.0.0.0/24"],"prefix":24,"fixedAddresses":[{"claimName":"api","address":"10.0.0.2"}]`))
			book.SetPool(parse(t, small, `"addresses":["10.0.0.200"],"prefix":24`))
			test.rival.UID = "rival"
			book.Observe(named("rival"), test.rival)
			if test.record != "" {
				book.Observe(named(test.claim), clusterapi.Sighting{UID: "uid", Recorded: at(test.record)})
			}
			addr, err := book.Assign(named(test.claim), "uid", lan)
			if test.waits {
				testkit.Fails(t, err, ipam.ErrAllocated, "ns/rival", "annotation ipam.netclaim.io/address")
				return
			}
			testkit.Equal(t, fmt.Sprint(test.rival.Recorded.Addr, nil), fmt.Sprint(addr, err))
			if got, err := book.Assign(named("rival"), "rival", test.rival.Recorded.Pool); err == nil && got == addr {
				t.Errorf("both have %s", addr)
			}
		})
	}
}
