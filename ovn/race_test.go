package ovn_test

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ovn"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

// meddled is a backend on which something happens before each transaction.
type meddled struct {
	ovn.Backend
	before func(ovn.Transaction) error
}

func (m meddled) Transact(ctx context.Context, tx ovn.Transaction) error {
	if err := m.before(tx); err != nil {
		return err
	}
	return m.Backend.Transact(ctx, tx)
}

func (l *lab) meddle(before func(ovn.Transaction) error) {
	var err error
	l.client, err = ovn.NewClient(meddled{l.db, before}, ovn.Options{Instance: instance})
	testkit.Must(l.t, err)
}

func TestARivalBetweenPlanAndCommit(t *testing.T) {
	type list = []ovn.Resource
	dhcp := with(subnet("a", ""), func(s *ovn.Subnet) { s.DHCP = &ovn.DHCP{} })
	dual := func(name string) ovn.Subnet {
		return with(subnet(name, ""), func(s *ovn.Subnet) { s.IPv6PrefixLength = 64 })
	}
	v4 := func(name string) ovn.VPC { return with(uplinked(name), func(v *ovn.VPC) { v.CIDRs = v.CIDRs[:1] }) }
	twin := func(cidr string) ovn.UnderlayNetwork {
		return with(public(), func(u *ovn.UnderlayNetwork) { u.Name, u.CIDRs, u.AddressRanges = "twin", cidrs(cidr), nil })
	}
	hop := table("rt", route("0.0.0.0/0", "10.0.0.5"))
	for _, test := range []struct {
		name        string
		stored      list
		rival, ours ovn.Resource
		// want is in the order that decides allocations.
		want list
		err  error
	}{
		{"the same VPC", nil, vpc("red"), vpc("red"), list{vpc("red")}, nil},
		{"the same underlay network", nil, public(), public(), list{public()}, nil},
		{"the same wire", nil, public(), twin("192.0.2.0/25"), list{public()}, ovn.ErrAllocated},
		{"other addresses on the wire", nil, public(), twin("198.51.100.0/24"), list{public(), twin("198.51.100.0/24")}, nil},
		{"a neighbour that moves", list{twin("198.51.100.0/24")}, twin("192.0.2.0/25"), public(), list{twin("192.0.2.0/25")}, ovn.ErrAllocated},
		{"a move to its addresses", list{twin("198.51.100.0/24")}, public(), twin("192.0.2.0/25"), list{public(), twin("198.51.100.0/24")}, ovn.ErrAllocated},
		{"the same table", list{vpc("red")}, hop, hop, list{vpc("red"), hop}, nil},
		{"the same DHCP", list{vpc("red"), subnet("a", "")}, dhcp, dhcp, list{vpc("red"), dhcp}, nil},
		{"the lowest prefix", list{vpc("red")}, subnet("a", ""), subnet("b", ""), list{vpc("red"), subnet("a", ""), subnet("b", "")}, nil},
		{"a second family", list{vpc("red"), subnet("a", ""), subnet("b", "")}, dual("a"), dual("b"), list{vpc("red"), dual("a"), dual("b")}, nil},
		{"the lowest address", list{public()}, uplinked("a"), uplinked("b"), list{public(), uplinked("a"), uplinked("b")}, nil},
		{"a second address", list{public(), v4("a"), v4("b")}, uplinked("a"), uplinked("b"), list{public(), uplinked("a"), uplinked("b")}, nil},
		{"a hop's subnet", list{vpc("red")}, subnet("a", ""), hop, list{vpc("red"), subnet("a", ""), hop}, nil},
		{"a block that comes into use", list{vpc("red")}, subnet("a", ""), ovn.VPC{Name: "red", CIDRs: cidrs("10.1.0.0/16")}, list{vpc("red"), subnet("a", "")}, ovn.ErrInUse},
	} {
		t.Run(test.name, func(t *testing.T) {
			l := newLab(t, ovntest.Options{})
			l.apply(test.stored...)
			rival := l.connect(instance)
			act := sync.OnceValue(func() error { _, err := rival.client.Apply(t.Context(), test.rival); return err })
			l.meddle(func(ovn.Transaction) error { return act() })
			if _, err := l.client.Apply(t.Context(), test.ours); !errors.Is(err, test.err) {
				t.Errorf("got %v, want %v", err, test.err)
			}
			l.has(test.want...)
		})
	}
}

func TestInstancesShareAWireOnlyWithDisjointRanges(t *testing.T) {
	l := newLab(t, ovntest.Options{})
	rival, ours := l.connect("other"), with(public(), func(u *ovn.UnderlayNetwork) { u.Name = "ours" })
	act := sync.OnceValue(func() error { _, err := rival.client.Apply(t.Context(), public()); return err })
	l.meddle(func(ovn.Transaction) error { return act() })
	_, err := l.client.Apply(t.Context(), ours)
	testkit.Fails(t, err, ovn.ErrAllocated, "UnderlayNetwork public of instance other", "192.0.2.11-192.0.2.13")
	ours.AddressRanges = ranges("192.0.2.14-192.0.2.20")
	l.apply(ours)
}

func TestAPortThatArrivesDuringADeletionKeepsItsSwitch(t *testing.T) {
	l := newLab(t, ovntest.Options{})
	l.apply(vpc("red"), subnet("a", ""))
	l.meddle(func(ovn.Transaction) error { _, err := l.AddPort("sn_t_a", "vm"); return err })
	testkit.Fails(t, l.delete(subnet("a", "")), ovn.ErrInUse)
	testkit.Equal(t, []string{"sp_t_a", "vm"}, l.column(ovn.LogicalSwitchPort, "name", ""))
}

func TestManyWritersMakeNoDuplicate(t *testing.T) {
	const writers, each = 6, 10
	l := newLab(t, ovntest.Options{})
	var (
		wg  sync.WaitGroup
		got [writers * each]netip.Prefix
	)
	for w := range writers {
		writer := l.connect(instance)
		for i := range each {
			wg.Go(func() {
				results, err := writer.client.Apply(t.Context(), subnet(fmt.Sprint("s", w*each+i), ""), vpc("red"))
				if err != nil {
					t.Error(err)
					return
				}
				got[w*each+i] = results[0].CIDRs[0]
			})
		}
	}
	wg.Wait()
	slices.SortFunc(got[:], netip.Prefix.Compare)
	for i, prefix := range got {
		testkit.Equal(t, fmt.Sprintf("10.0.%d.0/24", i), prefix.String())
	}
	testkit.Equal(t, []string{"red"}, l.column(ovn.LogicalRouter, "name", ""))
}

func TestALostReplyIsNotSentAgain(t *testing.T) {
	l := newLab(t, ovntest.Options{})
	l.LoseReply()
	l.costs(1, func() { l.apply(everything()...) })
	l.has(everything()...)
	l.LoseReply()
	l.costs(1, func() { testkit.Must(t, l.delete(everything()...)) })
	l.has()
}

func TestOneResourceDoesNotFailItsNeighbours(t *testing.T) {
	l := newLab(t, ovntest.Options{})
	l.meddle(func(tx ovn.Transaction) error {
		if tx.Insert.Find(ovn.LogicalSwitch, ovn.KeyName, "sn_t_bad") != nil {
			return ovn.ErrRefused
		}
		return nil
	})
	_, err := l.client.Apply(t.Context(), subnet("a", ""), subnet("bad", ""), subnet("b", ""), vpc("red"))
	testkit.Fails(t, err, ovn.ErrRefused, "Subnet t/bad")
	l.has(vpc("red"), subnet("a", ""), subnet("b", ""))
}
