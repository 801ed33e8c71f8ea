package netclaim_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ipam"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

// An address from memory, and one from NetBox. Errors are left out for brevity.
func Example() {
	sim := netboxtest.NewServer(netboxtest.Options{})
	defer sim.Close()
	sim.AddPrefix("192.0.2.0/24")
	ctx, host, token := context.Background(), sim.URL, netboxtest.Token

	pool, _ := ipam.ParsePool([]string{"10.0.0.0/24"}, []string{"10.0.0.1-10.0.0.9"})
	addr, _ := pool.Allocate() // 10.0.0.10, in memory

	backend, _ := netboxapi.New(host, token, netboxapi.Options{})
	client, _ := netbox.NewClient(backend, netbox.Options{Instance: "lab"})
	got, _ := client.Claim(ctx, netbox.Claim{
		Owner: netbox.Owner{Namespace: "vms", Name: "web"},
		Kind:  netbox.Address, Parent: "192.0.2.0/24",
	})
	fmt.Println(addr, got.Value) // 192.0.2.1/32 from NetBox, and the same after a crash
	// Output: 10.0.0.10 192.0.2.1/32
}

func TestTheREADMEShowsTheExample(t *testing.T) {
	_, code, _ := strings.Cut(string(testkit.Read(t, "README.md")), "```go\n")
	code, _, found := strings.Cut(code, "```")
	testkit.Equal(t, true, found)
	testkit.Contains(t, strings.ReplaceAll(string(testkit.Read(t, "example_test.go")), "\n\t", "\n"), code)
}
