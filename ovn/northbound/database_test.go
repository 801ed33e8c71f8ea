package northbound_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ovn"
	"github.com/netclaim/netclaim/ovn/northbound"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

func TestMain(m *testing.M) {
	if ovntest.Installed() != nil { // an example cannot skip itself
		testkit.Skip("^Example")
	}
	m.Run()
}

var red = ovn.VPC{Name: "red", CIDRs: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}}

func subnet(i int) ovn.Subnet {
	return ovn.Subnet{Name: fmt.Sprint("s", i), VPC: "red", IPv4PrefixLength: 24}
}

func connect(t *testing.T, address string, opts northbound.Options) (*northbound.Database, *ovn.Client) {
	db, err := northbound.New(address, opts)
	testkit.Must(t, err)
	t.Cleanup(db.Close)
	client, err := ovn.NewClient(db, ovn.Options{Instance: "test"})
	testkit.Must(t, err)
	return db, client
}

func eventually(t *testing.T, condition func() error) {
	t.Helper()
	deadline := time.Now().Add(90 * time.Second)
	for err := condition(); err != nil; err = condition() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func reports(t *testing.T, db *northbound.Database, want string) {
	t.Helper()
	eventually(t, func() error {
		if got := fmt.Sprint(db.Ready()); !strings.Contains(got, want) {
			return fmt.Errorf("%q lacks %q", got, want)
		}
		return nil
	})
}

// It counts goroutines, so it cannot run beside the others.
func TestAReconnectionLeavesNothingBehind(t *testing.T) {
	s := ovntest.Start(t, ovntest.Options{})
	before := runtime.NumGoroutine()
	db, client := connect(t, s.Address, northbound.Options{Timeout: time.Minute})
	for i := range 5 {
		s.LoseReply()
		_, err := client.Apply(t.Context(), red, subnet(i))
		testkit.Must(t, err)
	}
	db.Close()
	eventually(t, func() error {
		if n := runtime.NumGoroutine() - before; n > 0 {
			return fmt.Errorf("%d goroutines are left", n)
		}
		return nil
	})
}

func TestEveryTransport(t *testing.T) {
	t.Parallel()
	s := ovntest.Start(t, ovntest.Options{})
	m := s.Members[0]
	config, err := s.TLSConfig()
	testkit.Must(t, err)
	for i, address := range []string{m.Unix, m.TCP, m.TLS, "unix:" + s.Dir + "/none," + m.TCP} {
		opts := northbound.Options{Timeout: time.Minute}
		if address == m.TLS {
			opts.TLS = config
		}
		_, client := connect(t, address, opts)
		results, err := client.Apply(t.Context(), subnet(i), red)
		testkit.Must(t, err)
		testkit.Equal(t, fmt.Sprintf("[10.0.%d.0/24]", i), fmt.Sprint(results[0].CIDRs))
	}

	untrusting, _ := connect(t, m.TLS, northbound.Options{})
	reports(t, untrusting, "unknown authority")
	misnamed, _ := connect(t, m.TLS, northbound.Options{TLS: &tls.Config{RootCAs: config.RootCAs, ServerName: "other"}})
	reports(t, misnamed, "not other")
}

func TestTheSouthboundDatabaseIsNamedAsTheMistake(t *testing.T) {
	t.Parallel()
	db, _ := connect(t, ovntest.Start(t, ovntest.Options{Northd: true}).Southbound, northbound.Options{})
	reports(t, db, "has no database OVN_Northbound")
}

func TestAnOutageFailsCallsAndShowsNoPartialCopy(t *testing.T) {
	t.Parallel()
	s := ovntest.Start(t, ovntest.Options{})
	db, client := connect(t, s.Members[0].Unix, northbound.Options{Timeout: 500 * time.Millisecond})
	apply := func() error { _, err := client.Apply(t.Context(), red); return err }
	eventually(t, apply)
	var reconnected atomic.Bool
	defer client.Watch(func(e ovn.Event) { reconnected.CompareAndSwap(false, e.Type == ovn.Reconnected) })()

	s.Members[0].Kill()
	testkit.Fails(t, apply(), ovn.ErrUnavailable, "nb0.sock")
	_, err := client.List(t.Context())
	testkit.Fails(t, err, ovn.ErrUnavailable)
	testkit.Fails(t, db.Ready(), ovn.ErrUnavailable)

	testkit.Must(t, s.Restore(nil))
	eventually(t, func() error {
		owners, err := client.List(t.Context())
		if testkit.Equal(t, nil, owners); !reconnected.Load() {
			return errors.New("no event")
		}
		return err
	})
	db.Close()
	testkit.Fails(t, apply(), ovn.ErrUnavailable, "closed")
}

func TestACallHeedsItsContextWhileTheServerIsFrozen(t *testing.T) {
	t.Parallel()
	s := ovntest.Start(t, ovntest.Options{})
	db, _ := connect(t, s.Members[0].Unix, northbound.Options{Timeout: time.Hour})
	eventually(t, db.Ready)
	_, err := s.Members[0].Freeze()
	testkit.Must(t, err)
	resources := []ovn.Resource{red}
	for i := range 1000 { // more than a socket holds
		resources = append(resources, subnet(i))
	}
	tx, _ := ovn.Plan("test", ovn.Rows{}, ovn.Request{Apply: resources})
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	testkit.Fails(t, db.Transact(ctx, tx), context.DeadlineExceeded)
}

func TestARefusalIsToldFromAFailedGuard(t *testing.T) {
	t.Parallel()
	db, _ := connect(t, ovntest.Start(t, ovntest.Options{}).Address, northbound.Options{Timeout: time.Minute})
	tx, _ := ovn.Plan("test", ovn.Rows{}, ovn.Request{Apply: []ovn.Resource{red, subnet(0)}})
	testkit.Must(t, db.Transact(t.Context(), tx))
	testkit.Fails(t, db.Transact(t.Context(), tx), ovn.ErrStale)
	tx.Unnamed = nil
	testkit.Fails(t, db.Transact(t.Context(), tx), ovn.ErrRefused, "constraint violation")
}

func TestEventsNameWhomAChangeConcerns(t *testing.T) {
	t.Parallel()
	s := ovntest.Start(t, ovntest.Options{})
	_, client := connect(t, s.Address, northbound.Options{Timeout: time.Minute})
	var (
		mu     sync.Mutex
		events = map[ovn.Event]bool{}
	)
	defer client.Watch(func(e ovn.Event) { mu.Lock(); defer mu.Unlock(); events[e] = true })()
	// Events keep the order of transactions, so a marker's comes last.
	markers := 0
	expect := func(want ...ovn.Event) {
		t.Helper()
		markers++
		marker := ovn.Event{Type: ovn.Added, ID: ovn.ID{Kind: ovn.KindSubnet, Name: fmt.Sprint("marker", markers)}}
		_, err := s.Nbctl("create", "DHCP_Options", fmt.Sprintf(`external_ids={"netclaim:instance"=test,"netclaim:kind"=Subnet,"netclaim:name"=%s}`, marker.ID.Name))
		testkit.Must(t, err)
		eventually(t, func() error {
			mu.Lock()
			defer mu.Unlock()
			if !events[marker] {
				return errors.New("no event for the marker")
			}
			for e := range events {
				if e != marker && e.Type != ovn.Reconnected && !slices.Contains(want, e) {
					t.Errorf("unexpected %v", e)
				}
			}
			for _, e := range want {
				if !events[e] {
					t.Errorf("missing %v", e)
				}
			}
			clear(events)
			return nil
		})
	}
	nbctl := func(command string) { _, err := s.Nbctl(strings.Fields(command)...); testkit.Must(t, err) }
	changed := func(r ovn.Resource) ovn.Event { return ovn.Event{Type: ovn.Changed, ID: r.ID()} }

	_, err := client.Apply(t.Context(), red, subnet(0))
	testkit.Must(t, err)
	expect(ovn.Event{Type: ovn.Added, ID: red.ID()}, ovn.Event{Type: ovn.Added, ID: subnet(0).ID()}, ovn.Event{Type: ovn.Redefined, ID: red.ID()})
	nbctl("lsp-add sn_s0 vm -- lr-add theirs -- lr-route-add red 172.16.0.0/12 10.0.0.5")
	expect()
	nbctl("lsp-del vm")
	expect(changed(subnet(0)))
	nbctl("set Logical_Router_Port rp_s0 enabled=true mac=0a") // the first is no column of ours
	expect(changed(subnet(0)))
	nbctl("lrp-del rp_s0")
	expect(changed(red), changed(subnet(0)), ovn.Event{Type: ovn.Available, ID: red.ID()})
}
