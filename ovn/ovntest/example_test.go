package ovntest_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/netclaim/netclaim/ovn/ovntest"
)

// In a test, use Start, which also skips it if OVN is not installed.
func ExampleServer_Trace() {
	s, err := ovntest.NewServer(ovntest.Options{Northd: true})
	if err != nil {
		log.Panic(err)
	}
	defer s.Close()

	// The program under test would build this through s.Address.
	_, err = s.Nbctl(strings.Fields(`lr-add red -- ls-add sn_web -- lrp-add red rp_web 02:00:00:00:00:01 10.0.0.1/24 10.0.1.1/24 --
		lsp-add sn_web sp_web -- lsp-set-type sp_web router -- lsp-set-addresses sp_web router -- lsp-set-options sp_web router-port=rp_web`)...)
	if err != nil {
		log.Panic(err)
	}
	a, _ := s.AddPort("sn_web", "a", "10.0.0.5")
	_, _ = s.AddPort("sn_web", "b", "10.0.1.5")
	for _, to := range []string{"10.0.1.5", "10.0.2.5"} {
		trace, err := s.Trace(ovntest.Packet{From: a, To: to})
		fmt.Printf("%s: %q %v\n", to, trace.Port, err)
	}
	// Output:
	// 10.0.1.5: "b" <nil>
	// 10.0.2.5: "" <nil>
}
