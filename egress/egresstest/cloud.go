// Package egresstest simulates the parts of AWS and Azure that packages aws and
// azure read, over HTTP on loopback, and has a CRD for OVN-Kubernetes' EgressIP.
//
// The simulators follow the clouds' API references; neither was compared with
// the real service.
package egresstest

import (
	"embed"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strconv"
	"sync"
)

// CRDs has a definition of EgressIP, for a control plane without OVN-Kubernetes.
//
//go:embed *.yaml
var CRDs embed.FS

// PageSize is the most items in a reply. It is small so that tests page.
const PageSize = 2

// A Fault is a way to fail a request.
type Fault int

// The faults.
const (
	// Throttled and Unavailable are what the SDKs retry.
	Throttled Fault = iota + 1
	Unavailable
	// Forbidden is a permission that the credentials lack.
	Forbidden
)

// A Cloud is one network, its subnets and their interfaces. It is safe for
// concurrent use.
type Cloud struct {
	*httptest.Server
	// Secret is the data of a Secret whose credentials it accepts.
	Secret map[string][]byte

	providerID func(machine string) string
	mu         sync.Mutex
	subnets    [][]netip.Prefix
	nics       []nic
	requests   int
	fault      Fault
	skip, left int
}

type nic struct {
	machine string
	subnet  int
	addrs   []netip.Addr
}

// AddSubnet adds a subnet with an IPv4 CIDR, and perhaps an IPv6 one.
func (c *Cloud) AddSubnet(cidrs ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var prefixes []netip.Prefix
	for _, cidr := range cidrs {
		prefixes = append(prefixes, netip.MustParsePrefix(cidr))
	}
	c.subnets = append(c.subnets, prefixes)
}

// AddMachine adds a machine with one interface, and returns the providerID that
// its node would have. It panics unless a subnet has the first address.
func (c *Cloud) AddMachine(addrs ...string) (providerID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	n := nic{machine: fmt.Sprintf("i-%017x", len(c.nics)+1)}
	for _, addr := range addrs {
		n.addrs = append(n.addrs, netip.MustParseAddr(addr))
	}
	if n.subnet = slices.IndexFunc(c.subnets, func(s []netip.Prefix) bool { return s[0].Contains(n.addrs[0]) }); n.subnet < 0 {
		panic("egresstest: no subnet has " + addrs[0])
	}
	c.nics = append(c.nics, n)
	return c.providerID(n.machine)
}

// Fail lets skip requests pass and then fails count of them, or all if count is
// negative. It replaces an earlier fault. Logging in is never failed.
func (c *Cloud) Fail(fault Fault, skip, count int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fault, c.skip, c.left = fault, skip, count
}

// Requests returns how many requests have come, apart from logging in.
func (c *Cloud) Requests() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.requests
}

// serve counts a request and passes on its fault, or zero.
func (c *Cloud) serve(handle func(http.ResponseWriter, *http.Request, Fault)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.requests++
		var fault Fault
		if c.skip--; c.skip < 0 && c.left != 0 {
			fault, c.left = c.fault, c.left-1
		}
		handle(w, r, fault)
	}
}

// page returns the items from a token on, and the next token or nothing.
func page[T any](items []T, token string) ([]T, string) {
	from, _ := strconv.Atoi(token) // none is the start
	items = items[min(max(from, 0), len(items)):]
	if len(items) <= PageSize {
		return items, ""
	}
	return items[:PageSize], strconv.Itoa(from + PageSize)
}
