// Command allocator carves a subnet out of a site's block, and hands out its
// addresses. It imports only ipam, and so compiles no Kubernetes.
package main

import (
	"fmt"
	"log"
	"net/netip"

	"github.com/netclaim/netclaim/ipam"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	site, err := ipam.NewPrefixPool(netip.MustParsePrefix("10.0.0.0/16"))
	if err != nil {
		return err
	}
	subnet, err := site.Allocate(28)
	if err != nil {
		return err
	}
	gateway := ipam.Hosts(subnet).From()
	pool, err := ipam.ParsePool([]string{subnet.String()}, []string{gateway.String()})
	if err != nil {
		return err
	}
	for _, name := range []string{"web", "db"} {
		addr, err := pool.Allocate()
		if err != nil {
			return err
		}
		fmt.Println(name, addr)
	}
	fmt.Println(pool.Free(), "more in", subnet)
	return nil
}
