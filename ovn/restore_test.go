package ovn_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ovn"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

// In these tests the rows are those of an old backup, and the resources hold
// what they were given since.

// claim has the client know of resources that it is not asked to apply.
func (l *lab) claim(resources ...ovn.Resource) {
	var err error
	l.client, err = ovn.NewClient(l.db, ovn.Options{Instance: instance, Claims: claimsOf(resources)})
	testkit.Must(l.t, err)
}

func TestAPrefixInAnOldBackupIsNeverThereTwice(t *testing.T) {
	l := newLab(t, ovntest.Options{})
	l.apply(vpc("red"), subnet("a", ""))
	l.port("sn_t_a", "vm", "10.0.0.10")
	a, b := holding(subnet("a", ""), "10.0.1.0/24"), holding(subnet("b", ""), "10.0.0.0/24")
	l.claim(a, b)
	l.refuses(b, ovn.ErrAllocated, "overlaps 10.0.0.0/24 of Subnet t/a")
	l.refuses(a, ovn.ErrInUse, "has workload ports")

	l.nbctl("lsp-del vm")
	l.costs(1, func() { l.apply(b) })
	l.has(vpc("red"), b)
	l.apply(a)
	l.has(vpc("red"), a, b)
}

func TestAnAddressInAnOldBackupIsNeverThereTwice(t *testing.T) {
	l := newLab(t, ovntest.Options{})
	l.apply(public(), uplinked("a"), uplinked("b"))
	a := uplink("a", func(u *ovn.Uplink) { u.Held = addrs("192.0.2.12 2001:db8::12") })
	b := uplink("b", func(u *ovn.Uplink) { u.Held = addrs("192.0.2.11 2001:db8::11") })
	l.claim(a, b)
	l.costs(1, func() { l.apply(b) })
	l.has(public(), vpc("a"), b)
	l.apply(a)
	l.has(public(), a, b)
}

func TestSubnetsSwapPrefixesInOneTransaction(t *testing.T) {
	l := newLab(t, ovntest.Options{})
	dhcp := func(s ovn.Subnet) ovn.Subnet { return with(s, func(s *ovn.Subnet) { s.DHCP = &ovn.DHCP{} }) }
	a, b := dhcp(subnet("a", "")), dhcp(subnet("b", ""))
	l.apply(vpc("red"), a, b)
	a, b = holding(a, "10.0.1.0/24"), holding(b, "10.0.0.0/24")
	l.costs(1, func() { l.apply(a, b) })
	l.has(vpc("red"), a, b)
}

// The subnet cannot move before its block is there.
func TestASubnetInAnOldBackupDoesNotKeepItsBlock(t *testing.T) {
	l := newLab(t, ovntest.Options{})
	l.apply(vpc("red"), subnet("a", ""))
	l.port("sn_t_a", "vm", "10.0.0.10")
	red, a := ovn.VPC{Name: "red", CIDRs: cidrs("10.1.0.0/16")}, holding(subnet("a", ""), "10.1.0.0/24")
	l.claim(a)
	l.refuses(red, ovn.ErrInUse, "Subnet t/a has 10.0.0.0/24")

	l.nbctl("lsp-del vm")
	l.costs(1, func() { l.apply(red) })
	l.has(red)
	l.apply(a)
	l.has(red, a)
}

func TestHoldersGetTheirOwnBackFromAnyBackupInAnyOrder(t *testing.T) {
	const n = 3
	l, r := newLab(t, ovntest.Options{}), rand.New(rand.NewPCG(1, 1))
	l.apply(public(), vpc("red"))
	for round := 0; round < 20 && !t.Failed(); round++ { // each round's rows are the next one's backup
		var all []ovn.Resource
		for i, place := range r.Perm(n + 1)[:n] {
			all = append(all, holding(subnet(fmt.Sprint("s", i), ""), fmt.Sprintf("10.0.%d.0/24", place)),
				uplink(fmt.Sprint("v", i), func(u *ovn.Uplink) {
					u.Held = addrs(fmt.Sprintf("192.0.2.1%d 2001:db8::1%d", place, (place+round)%(n+1)))
				}))
		}
		l.claim(all...)
		r.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		for batch := range slices.Chunk(all, 1+r.IntN(4)) {
			l.apply(batch...)
			var networks []string
			for _, port := range l.rows().Find(ovn.LogicalRouterPort, ovn.MarkInstance, instance) {
				networks = append(networks, port.Columns["networks"]...)
			}
			slices.Sort(networks)
			testkit.Equal(t, slices.Compact(slices.Clone(networks)), networks)
		}
		l.has(append(all, public(), vpc("red"))...)
	}
}
