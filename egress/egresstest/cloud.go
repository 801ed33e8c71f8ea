// Package egresstest simulates the parts of AWS and Azure that packages aws and
// azure read, over HTTP on loopback, and has a CRD for OVN-Kubernetes' EgressIP.
//
// The simulators follow the clouds' API references; neither was compared with
// the real service.
package egresstest

import (
	"context"
	"embed"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"sync"

	"github.com/netclaim/netclaim/simtest"
)

// CRDs has a definition of EgressIP, for a control plane without OVN-Kubernetes.
//
//go:embed *.yaml
var CRDs embed.FS

// PageSize is the most items in a reply. It is small so that tests page.
const PageSize = 2

// Throttle is the [simtest.Fault] that answers as the cloud does past its rate
// limit. The SDKs retry that. It lets logins pass.
func Throttle(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
	simulator.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), refusalKey{}, throttled)))
}

// Forbid is the [simtest.Fault] that answers as the cloud does to credentials
// that lack a permission. It lets logins pass.
func Forbid(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
	simulator.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), refusalKey{}, forbidden)))
}

// A refusal is what a fault asks for, and each cloud puts in its own words.
type refusal int

type refusalKey struct{}

const (
	throttled refusal = iota + 1
	forbidden
)

// A Cloud is one network, its subnets and their interfaces. It is safe for
// concurrent use.
type Cloud struct {
	// Server has the URL, counts requests, takes faults, and must be closed.
	simtest.Server
	// Secret is the data of a Secret whose credentials it accepts.
	Secret map[string][]byte

	providerID func(machine string) string
	mu         sync.Mutex
	subnets    [][]netip.Prefix
	nics       []nic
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

// serve takes the lock, and passes on what a fault asks for, or zero.
func (c *Cloud) serve(handle func(http.ResponseWriter, *http.Request, refusal)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		fault, _ := r.Context().Value(refusalKey{}).(refusal)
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
