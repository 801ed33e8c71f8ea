package ovnctrl_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/controllers/ovnctrl"
	"github.com/netclaim/netclaim/internal/invariant"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/internal/transport"
	"github.com/netclaim/netclaim/ovn"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
	"github.com/netclaim/netclaim/ovn/northbound"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

// Nothing polls a resource that is Ready, so only the monitor can bring these back.
func TestRowsDeletedByHandComeBack(t *testing.T) {
	f := setup(t)
	f.run()
	public, red, rt, a := f.everything()
	f.serve(public, red, rt, a)
	for _, damage := range []string{
		"lr-del red-NS", "ls-del sn_NS_a", "ls-del ul_public-NS", "lrp-del rp_NS_a", "lrp-del gr_red-NS", "lsp-del ln_public-NS",
		"acl-del ul_public-NS", "lr-nat-del red-NS", "clear Logical_Router red-NS static_routes", "dhcp-options-del " + a.Status.DHCPv4Options,
		"set Logical_Router_Port rp_NS_a networks=10.9.9.9/8", "lr-del red-NS -- ls-del sn_NS_a -- ls-del ul_public-NS",
	} {
		t.Log(damage)
		f.nbctl(damage)
		f.getsRows(allRows)
		f.ready(public, red, rt, a)
	}
}

// scattered serves resources whose allocations would differ if they were made
// again, in any order.
func (f *fixture) scattered() (objects []object, rows string) {
	public, first, red, gap, a, b := f.public(), f.uplinked("first"), f.uplinked("red"), f.subnet("gap"), f.subnet("a"), f.subnet("b")
	f.serve(public, first, red, gap, b, a)
	f.delete(first, gap)
	f.gone(first, gap)
	return []object{a, b, red, public}, strings.Join(f.rows(), " ")
}

func TestAnEmptiedDatabaseIsRebuiltAsItWas(t *testing.T) {
	f := setup(t)
	process := f.run()
	objects, rows := f.scattered()
	testkit.Must(t, f.Restore(nil))
	f.getsRows(rows)

	// Also by a new process, which finds newcomers first.
	process.Stop()
	testkit.Must(t, f.Restore(nil))
	early, rival, late := f.subnet("0"), f.subnet("00", "10.0.1.0/25"), f.subnet("000")
	f.create(early, rival, late)
	f.run()
	f.ready(early, late)
	f.becomes(rival, v1.FAILED, "Conflict", "/b")
	testkit.Equal(t, []v1.CIDR{"10.0.0.0/24", "10.0.3.0/24"}, slices.Sorted(slices.Values(append(early.Status.CIDRs, late.Status.CIDRs...))))
	f.delete(early, rival, late)
	f.getsRows(rows)
	f.ready(objects...)
}

func TestAPrefixIsKeptWhileItsStatusIsNotYetSeen(t *testing.T) {
	f := setup(t)
	var blocked atomic.Bool
	f.wrap = func(next http.RoundTripper) http.RoundTripper {
		return transport.Func(func(r *http.Request) (*http.Response, error) {
			if blocked.Load() && strings.HasSuffix(r.URL.Path, "/subnets/a/status") {
				return nil, errors.New("not now")
			}
			return next.RoundTrip(r)
		})
	}
	f.run()
	gap, a := f.subnet("gap"), f.subnet("a")
	f.serve(f.vpc("red", "10.0.0.0/16"), gap)
	blocked.Store(true)
	f.create(a)
	const rows = "red-NS discard sn_NS_a sp_NS_a 10.0.1.1/24 "
	f.getsRows(rows + "sn_NS_gap sp_NS_gap 10.0.0.1/24")
	f.delete(gap)
	f.gone(gap)
	testkit.Must(t, f.Restore(nil))
	f.getsRows(rows)
}

func TestARestoredClusterTakesItsRowsBack(t *testing.T) {
	f := setup(t)
	process := f.run()
	objects, rows := f.scattered()
	process.Stop()
	f.vanish(objects...)
	before := f.Transactions()

	f.run()
	newcomer := f.subnet("new", "10.0.1.0/24")
	f.create(newcomer)
	f.create(objects[2:]...)
	f.becomes(newcomer, v1.FAILED, "Conflict", "/b")
	f.create(objects[:2]...)
	f.ready(objects...)
	testkit.Equal(t, []v1.CIDR{"10.0.2.0/24"}, objects[0].(*v1.Subnet).Status.CIDRs)
	testkit.Equal(t, []string{"192.0.2.12"}, objects[2].(*v1.VPC).Status.UplinkAddresses)
	testkit.Must(t, f.hasRows(rows))
	testkit.Equal(t, before, f.Transactions())
}

func TestAnOldBackupOfTheDatabaseIsBroughtUpToDate(t *testing.T) {
	f := setup(t)
	f.opts.Grace = 300 * time.Millisecond
	f.run()
	old, b := f.subnet("old"), f.subnet("b")
	f.serve(f.vpc("red", "10.0.0.0/16"), old)
	backup, err := f.Backup()
	testkit.Must(t, err)
	f.delete(old)
	f.gone(old)
	f.serve(b)

	testkit.Must(t, f.Restore(backup))
	f.getsRows("red-NS discard sn_NS_b sp_NS_b 10.0.0.1/24")
	f.ready(b)
}

func TestABackupFromBeforeAnUnderlayWasRenumberedIsBroughtUpToDate(t *testing.T) {
	f := setup(t)
	process := f.run()
	public, red := f.public(), f.uplinked("red")
	f.serve(public, red)
	backup, err := f.Backup()
	testkit.Must(t, err)
	f.delete(red)
	f.gone(red)
	f.patch(public, `{"spec":{"cidrs":["198.51.100.0/24"],"addressRanges":["198.51.100.11-198.51.100.12"]}}`)
	f.ready(public)
	gap, red := f.uplinked("gap"), f.uplinked("red")
	f.serve(gap, red)
	f.delete(gap)
	f.gone(gap)
	rows := strings.Join(f.rows(), " ")
	process.Stop()
	testkit.Must(t, f.Restore(backup))

	// The VPC comes first, and must not take its old address for its own.
	early, served := f.controller(), make(chan error, 1)
	early.Setup = func(mgr manager.Manager, _ func(http.RoundTripper) http.RoundTripper) error {
		db, err := northbound.New(f.Address, f.db)
		if err != nil {
			return err
		}
		t.Cleanup(db.Close)
		r, err := ovnctrl.New(mgr, db, f.opts)
		if err != nil {
			return err
		}
		return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			_, err := r.VPC.Reconcile(ctx, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(red)})
			served <- err
			return nil
		}))
	}
	process = plane.Run(t, early)
	testkit.Must(t, <-served)
	process.Stop()

	f.run()
	f.getsRows(rows)
	f.ready(public, red)
	testkit.Equal(t, []string{"198.51.100.12"}, red.Status.UplinkAddresses)
}

// strangers adds someone else's rows, and another instance's.
func (f *fixture) strangers() (rows string) {
	f.nbctl(`lr-add theirs -- lr-route-add theirs 10.9.0.0/16 10.9.9.9 -- ls-add ls -- acl-add ls to-lport 1 ip4 allow -- ` +
		`create Logical_Router name=blue external_ids={"netclaim:instance"=other,"netclaim:kind"=VPC,"netclaim:name"=blue} -- ` +
		`create DHCP_Options cidr=10.8.0.0/24 external_ids={"netclaim:instance"=other,"netclaim:kind"=Subnet,"netclaim:name"="NS/a"}`)
	return "theirs 10.9.9.9 ls allow blue 10.8.0.0/24 "
}

func TestOrphansAreSweptButNeverAWorkloadOrAStranger(t *testing.T) {
	f := setup(t)
	f.opts.Grace = 300 * time.Millisecond
	theirs, process := f.strangers(), f.run()
	public, red, rt, a := f.everything()
	b := f.subnet("b")
	f.serve(public, red, rt, a, b)
	f.nbctl("lsp-add sn_NS_a vm")
	process.Stop()
	f.vanish(public, red, rt, a, b)

	f.run()
	f.getsRows(theirs + allRows + "vm")
	f.nbctl("lsp-del vm")
	f.getsRows(theirs)
}

func TestTheSweepAsksTheAPIServer(t *testing.T) {
	f := setup(t)
	f.opts.Grace = 300 * time.Millisecond
	unseen := f.subnet("unseen")
	unseen.Namespace = plane.Namespace(t) // the controller's cache does not cover it
	f.create(unseen)
	for _, name := range []string{"unseen", "gone"} {
		f.nbctl(`create Logical_Switch name=` + name + ` external_ids={"netclaim:instance"=test,"netclaim:kind"=Subnet,"netclaim:name"="` + unseen.Namespace + "/" + name + `"}`)
	}
	f.run()
	f.getsRows("unseen")
}

func TestTheSweepWaitsWhileARestoreIsUnderWay(t *testing.T) {
	f := setup(t)
	for _, name := range []string{"a", "b"} {
		f.nbctl(`create Logical_Switch name=` + name + ` external_ids={"netclaim:instance"=test,"netclaim:kind"=Subnet,"netclaim:name"="NS/` + name + `"}`)
	}
	db, err := northbound.New(f.Address, f.db)
	testkit.Must(t, err)
	defer db.Close()
	rows, err := ovn.NewClient(db, ovn.Options{Instance: "test"})
	testkit.Must(t, err)
	sweep, start := ovnctrl.NewSweep(plane.Client, rows), time.Now()
	after := func(seconds time.Duration, want string) {
		t.Helper()
		testkit.Must(t, errors.Join(sweep(t.Context(), start.Add(seconds*time.Second)), f.hasRows(want)))
	}
	after(0, "a b")
	after(29, "a b")
	f.create(f.subnet("a"))
	after(30, "a b")
	after(59, "a b")
	after(60, "a")
}

func TestAnOutageIsReportedOnlyWhereItMatters(t *testing.T) {
	f := setup(t)
	f.db.Timeout = time.Second
	f.run()
	red, a, b := f.red(), f.subnet("a"), f.subnet("b")
	f.serve(red, a)
	f.Members[0].Kill()
	f.patch(red, `{"metadata":{"annotations":{"look":"again"}}}`)
	version := red.ResourceVersion
	f.create(b)
	f.delete(a)
	f.becomes(b, v1.CREATING, "NorthboundUnavailable", "nb0.relay")
	f.becomes(a, v1.DELETING, "NorthboundUnavailable")

	testkit.Must(t, f.Members[0].Start())
	f.gone(a)
	f.ready(b, red)
	testkit.Equal(t, version, red.ResourceVersion)
}

func TestTheLossOfTheLeaderCostsNoRow(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ovntest.Options{Members: 3})
	f.opts.Grace = 300 * time.Millisecond
	f.run()
	public, red, rt, a := f.everything()
	f.serve(public, red, rt)
	router := f.nbctl("get Logical_Router red-NS _uuid")
	leader, err := f.Leader()
	testkit.Must(t, err)
	leader.Kill()
	f.serve(a)
	testkit.Must(t, f.hasRows(allRows))
	testkit.Equal(t, router, f.nbctl("get Logical_Router red-NS _uuid"))
	f.nbctl("ls-del sn_NS_a")
	f.getsRows(allRows)
}

func TestACrashAfterAnyWriteLeavesNoDuplicateAndNoOrphan(t *testing.T) {
	t.Parallel()
	plane.Require(t)
	plane.Crash(t, func(t *testing.T) controllertest.Scenario {
		f := newFixture(t, ovntest.Options{})
		theirs := f.strangers()
		public, red, rt, a := f.everything()
		inOrder := func() error {
			return invariant.OVN(t.Context(), plane.Client, f.Server, f.opts.Instance, client.InNamespace(f.ns), client.MatchingLabels{"test": f.ns})
		}
		return invariant.Throughout(t, plane.Client, controllertest.Scenario{Controller: f.controller(), Steps: []controllertest.Step{{
			Do:    func() { f.create(public, red, rt, a) },
			Until: func() error { return f.areReady(public, red, rt, a) },
			Check: func() {
				testkit.Must(t, f.hasRows(theirs+allRows))
				testkit.Equal(t, []v1.CIDR{"10.0.0.0/24"}, a.Status.CIDRs)
				testkit.Equal(t, []string{"192.0.2.11"}, red.Status.UplinkAddresses)
			},
		}, {
			Do:    func() { f.delete(a, rt, red, public) },
			Until: func() error { return f.areGone(a, rt, red, public) },
			Check: func() { testkit.Must(t, f.hasRows(theirs)) },
		}}}, inOrder, invariant.OVNRules(f.ns)...)
	})
}
