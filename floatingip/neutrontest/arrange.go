package neutrontest

import (
	"crypto/rand"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/ipam"
)

type state struct {
	networks  map[string]*network
	ports     map[string]floatingip.Port
	addresses map[string]*floatingip.Address
	// routed has the pairs of an external and a private network's ID.
	routed map[[2]string]bool
	quota  int
}

type network struct {
	floatingip.Network
	external, shared bool
	subnets          []subnet
}

type subnet struct {
	floatingip.Subnet
	pool *ipam.Pool
}

func newState() state {
	return state{map[string]*network{}, map[string]floatingip.Port{}, map[string]*floatingip.Address{}, map[[2]string]bool{}, -1}
}

func newID() string {
	b := make([]byte, 16)
	_, _ = rand.Read(b) // it never fails
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("neutrontest: %w", err))
	}
	return value
}

// AddExternalNetwork adds an administrator's network to take floating IPs from.
// Its subnets are named NAME-0, NAME-1 and so on, and each has its gateway on
// the first address. The project sees only their IDs, until [Server.Share].
func (s *Server) AddExternalNetwork(name string, cidrs ...string) floatingip.Network {
	return s.addNetwork(name, true, cidrs)
}

// AddNetwork adds a private network.
func (s *Server) AddNetwork(name string, cidrs ...string) floatingip.Network {
	return s.addNetwork(name, false, cidrs)
}

func (s *Server) addNetwork(name string, external bool, cidrs []string) floatingip.Network {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := &network{Network: floatingip.Network{ID: newID(), Name: name}, external: external}
	for i, cidr := range cidrs {
		sub := subnet{floatingip.Subnet{ID: newID(), Name: fmt.Sprint(name, "-", i), CIDR: must(netip.ParsePrefix(cidr))}, must(ipam.ParsePool([]string{cidr}, nil))}
		must(sub.pool.Allocate())
		n.subnets, n.SubnetIDs = append(n.subnets, sub), append(n.SubnetIDs, sub.ID)
	}
	s.networks[n.ID] = n
	return floatingip.Network{ID: n.ID, Name: name, SubnetIDs: slices.Clone(n.SubnetIDs)}
}

// Share lets the project see an external network's subnets.
func (s *Server) Share(external floatingip.Network) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.networks[external.ID].shared = true
}

// AddRouter joins a private network to an external one. The router takes one
// address of the external network.
func (s *Server) AddRouter(external, private floatingip.Network) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, refused := s.networks[external.ID].allocate("")
	refused.must()
	s.routed[[2]string{external.ID, private.ID}] = true
}

// AddPort gives a server a port with the fixed IPs, or else with the next free
// one of the network's first subnet.
func (s *Server) AddPort(private floatingip.Network, server string, fixedIPs ...string) floatingip.Port {
	s.mu.Lock()
	defer s.mu.Unlock()
	n, p := s.networks[private.ID], floatingip.Port{ID: newID(), NetworkID: private.ID, Server: server}
	for _, written := range fixedIPs {
		ip := must(netip.ParseAddr(written))
		p.FixedIPs = append(p.FixedIPs, must(ip, n.subnetOf(ip).pool.Reserve(ip)))
	}
	if len(fixedIPs) == 0 {
		p.FixedIPs = []netip.Addr{must(n.subnets[0].pool.Allocate())}
	}
	for _, ip := range p.FixedIPs {
		p.SubnetIDs = append(p.SubnetIDs, n.subnetOf(ip).ID)
	}
	s.ports[p.ID] = p
	p.FixedIPs, p.SubnetIDs = slices.Clone(p.FixedIPs), slices.Clone(p.SubnetIDs)
	return p
}

// DeletePort deletes a port, which detaches its floating IPs.
func (s *Server) DeletePort(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.ports[id]
	for _, ip := range p.FixedIPs {
		must(ip, s.networks[p.NetworkID].subnetOf(ip).pool.Release(ip))
	}
	delete(s.ports, id)
	for _, a := range s.addresses {
		if a.At.PortID == id {
			a.At = floatingip.Endpoint{}
			a.Revision++
		}
	}
}

// SetQuota limits the project's floating IPs. A negative limit lifts it.
func (s *Server) SetQuota(limit int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quota = limit
}

// AddAddress allocates a floating IP, on a port unless portID is empty.
func (s *Server) AddAddress(external floatingip.Network, portID, description string) floatingip.Address {
	s.mu.Lock()
	defer s.mu.Unlock()
	a, refused := s.create(fields{"floating_network_id": external.ID, "port_id": portID, "description": description})
	refused.must()
	return *a
}

// Attach moves a floating IP to a port, or with an empty portID detaches it.
func (s *Server) Attach(id, portID string) { s.edit(id, fields{"port_id": portID}) }

// Describe sets a floating IP's description.
func (s *Server) Describe(id, description string) { s.edit(id, fields{"description": description}) }

func (s *Server) edit(id string, f fields) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.update(s.addresses[id], f).must()
}

// Backdate makes a floating IP older.
func (s *Server) Backdate(id string, by time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addresses[id].Created = s.addresses[id].Created.Add(-by)
}

// DeleteAddress releases a floating IP.
func (s *Server) DeleteAddress(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release(s.addresses[id])
}

// Addresses returns the floating IPs, in ascending order.
func (s *Server) Addresses() (all []floatingip.Address) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range s.addresses {
		all = append(all, *a)
	}
	slices.SortFunc(all, func(a, b floatingip.Address) int { return a.IP.Compare(b.IP) })
	return all
}

func (n *network) subnetOf(ip netip.Addr) subnet {
	return n.subnets[slices.IndexFunc(n.subnets, func(s subnet) bool { return s.CIDR.Contains(ip) })]
}
