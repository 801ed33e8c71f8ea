package ipam_test

import (
	"errors"
	"fmt"
	"log"
	"math/big"
	"net/netip"

	"github.com/netclaim/netclaim/ipam"
)

func Example() {
	pool, err := ipam.ParsePool([]string{"10.0.12.0/29"}, []string{"10.0.12.1"})
	if err != nil {
		log.Fatal(err)
	}
	for {
		addr, err := pool.Allocate()
		if errors.Is(err, ipam.ErrExhausted) {
			fmt.Println(err)
			break
		}
		fmt.Println(addr)
	}
	// Output:
	// 10.0.12.2
	// 10.0.12.3
	// 10.0.12.4
	// 10.0.12.5
	// 10.0.12.6
	// pool exhausted: no free address in 10.0.12.2-10.0.12.6
}

func ExamplePool_AllocateRange() {
	pool, err := ipam.ParsePool([]string{"2001:db8::/64"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	if err := pool.Reserve(netip.MustParseAddr("2001:db8::3")); err != nil {
		log.Fatal(err)
	}
	fmt.Println(pool.AllocateRange(4))
	fmt.Println(pool.Free())
	// Output:
	// 2001:db8::4-2001:db8::7 <nil>
	// 18446744073709551610
}

func ExamplePrefixPool() {
	pool, err := ipam.NewPrefixPool(netip.MustParsePrefix("10.0.0.0/16"))
	if err != nil {
		log.Fatal(err)
	}
	for _, bits := range []int{26, 24, 26} {
		fmt.Println(pool.Allocate(bits))
	}
	fmt.Println(pool.Release(netip.MustParsePrefix("10.0.1.0/25")))
	// Output:
	// 10.0.0.0/26 <nil>
	// 10.0.1.0/24 <nil>
	// 10.0.0.64/26 <nil>
	// 10.0.1.0/25 is not allocated: it overlaps 10.0.1.0/24, which is in use
}

func ExampleLedger() {
	var ledger ipam.Ledger[string]
	addrs, err := ipam.Spec{Include: []string{"10.0.0.0/24"}}.Set()
	if err != nil {
		log.Fatal(err)
	}
	if err := ledger.SetPool("lan", addrs); err != nil {
		log.Fatal(err)
	}
	stored := []ipam.Record[string]{
		{Owner: "web", Addr: netip.MustParseAddr("10.0.0.1")},
		{Owner: "db", Addr: netip.MustParseAddr("10.0.0.1")},
	}
	for _, err := range ledger.Restore(stored...) {
		fmt.Println(err)
	}
	fmt.Println(ledger.Claim("web", "lan"))
	fmt.Println(ledger.Claim("db", "lan"))
	// Output:
	// 10.0.0.1 is already allocated to web, so db cannot hold it
	// 10.0.0.1 <nil>
	// 10.0.0.2 <nil>
}

func ExampleParseSet() {
	set, err := ipam.ParseSet("10.0.0.81 - 10.0.0.99", "10.0.0.100", "FD00::/120")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Ranges())
	_, err = ipam.ParseSet("10.0.0.149-10.0.0.140")
	fmt.Println(err)
	// Output:
	// [10.0.0.81-10.0.0.100 fd00::-fd00::ff]
	// entry 1 ("10.0.0.149-10.0.0.140"): range is reversed: 10.0.0.149 comes after 10.0.0.140
}

func ExampleNthSubnet() {
	fmt.Println(ipam.NthSubnet(netip.MustParsePrefix("2001:db8::/32"), 64, big.NewInt(70_000)))
	// Output: 2001:db8:1:1170::/64 <nil>
}

func ExampleCheckDisjoint() {
	fmt.Println(ipam.CheckDisjoint(
		netip.MustParsePrefix("10.0.0.0/16"),
		netip.MustParsePrefix("10.1.0.0/16"),
		netip.MustParsePrefix("10.0.4.0/24"),
	))
	// Output: 10.0.0.0/16 overlaps 10.0.4.0/24
}
