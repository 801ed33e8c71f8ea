package netbox_test

import (
	"cmp"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
	"github.com/netclaim/netclaim/simtest"
)

const (
	parent = "10.0.0.0/24"
	notice = " // managed by netbox-operator, please don't edit it in Netbox unless you know what you're doing"
)

var kinds = []netbox.Kind{netbox.Address, netbox.Prefix, netbox.Range}

// A fixture is a simulator with one parent prefix, and a client of it.
type fixture struct {
	*netboxtest.Server
	t      *testing.T
	client *netbox.Client
	parent netboxtest.Object
	// fault, if set, is in force during together.
	fault simtest.Fault
}

func setup(t *testing.T) *fixture { return setupWith(t, netboxtest.Options{}) }

func setupWith(t *testing.T, opts netboxtest.Options) *fixture {
	t.Parallel()
	f := &fixture{Server: netboxtest.NewServer(opts), t: t}
	t.Cleanup(f.Close)
	f.parent = f.AddPrefix(parent)
	f.client = f.newClient(netbox.Options{})
	return f
}

func eachKind(t *testing.T, test func(t *testing.T, f *fixture, kind netbox.Kind)) {
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) { test(t, setup(t), kind) })
	}
}

func (f *fixture) newClient(opts netbox.Options) *netbox.Client {
	backend, err := netboxapi.New(f.URL, netboxtest.Token, netboxapi.Options{})
	testkit.Must(f.t, err)
	opts.Instance = cmp.Or(opts.Instance, netbox.OperatorInstance)
	client, err := netbox.NewClient(backend, opts)
	testkit.Must(f.t, err)
	return client
}

func claimOf(kind netbox.Kind, name string) netbox.Claim {
	c := netbox.Claim{Owner: netbox.Owner{Namespace: "ns", Name: name}, Kind: kind, Parent: parent}
	switch kind {
	case netbox.Prefix:
		c.Length = 30
	case netbox.Range:
		c.Size = 3
	}
	return c
}

// firstValue is what claimOf gets from an empty parent.
var firstValue = map[netbox.Kind]string{netbox.Address: "10.0.0.1/32", netbox.Prefix: "10.0.0.0/30", netbox.Range: "10.0.0.1/32-10.0.0.3/32"}

func (f *fixture) recordOf(kind netbox.Kind, name, text string) netbox.Record {
	value, err := netbox.ParseValue(kind, text)
	testkit.Must(f.t, err)
	return netbox.Record{Owner: netbox.Owner{Namespace: "ns", Name: name}, Value: value}
}

// childOf returns the record that keeps what a claim got.
func childOf(c netbox.Claim, got netbox.Allocation) netbox.Record {
	return netbox.Record{Owner: c.Owner, Value: got.Value, VRF: got.VRF.Name, ID: got.ID, Hash: got.Hash, Parent: got.Parent, Metadata: c.Metadata}
}

func (f *fixture) claim(c netbox.Claim) netbox.Allocation {
	f.t.Helper()
	got, err := f.client.Claim(f.t.Context(), c)
	testkit.Must(f.t, err)
	return got
}

func (f *fixture) ensure(r netbox.Record) netbox.Object {
	f.t.Helper()
	got, err := f.client.Ensure(f.t.Context(), r)
	testkit.Must(f.t, err)
	return got
}

func (f *fixture) claimFails(c netbox.Claim, cause error, parts ...string) {
	f.t.Helper()
	_, err := f.client.Claim(f.t.Context(), c)
	testkit.Fails(f.t, err, cause, parts...)
}

func (f *fixture) ensureFails(r netbox.Record, cause error, parts ...string) {
	f.t.Helper()
	_, err := f.client.Ensure(f.t.Context(), r)
	testkit.Fails(f.t, err, cause, parts...)
}

// held returns the objects of a kind, but not the fixture's parent.
func (f *fixture) held(kind netbox.Kind) []netboxtest.Object {
	return slices.DeleteFunc(f.Objects(kind), func(o netboxtest.Object) bool { return o.Value == parent })
}

func (f *fixture) wantValues(kind netbox.Kind, want ...string) {
	f.t.Helper()
	var got []string
	for _, o := range f.held(kind) {
		got = append(got, o.Value)
	}
	testkit.Equal(f.t, want, got)
}

func (f *fixture) wantNoWrite(during func()) {
	f.t.Helper()
	before := f.Writes()
	if during(); f.Writes() != before {
		f.t.Errorf("%d writes to NetBox, want none", f.Writes()-before)
	}
}

// together makes n calls that overlap: NetBox answers none until all have begun.
func (f *fixture) together(n int, call func(i int) error) []error {
	var begun, ended sync.WaitGroup
	begun.Add(n)
	f.SetFault(func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
		if begun.Wait(); f.fault != nil {
			f.fault(w, r, simulator)
			return
		}
		simulator.ServeHTTP(w, r)
	})
	defer f.SetFault(nil)
	errs := make([]error, n)
	for i := range n {
		ended.Go(func() { begun.Done(); errs[i] = call(i) })
	}
	ended.Wait()
	return errs
}

func (f *fixture) claimTogether(claims ...netbox.Claim) []error {
	return f.together(len(claims), func(i int) error {
		_, err := f.client.Claim(f.t.Context(), claims[i])
		return err
	})
}

// wantDisjoint fails the test if any two objects share an address.
func wantDisjoint(t testing.TB, objects []netboxtest.Object) {
	t.Helper()
	values := make([]netbox.Value, len(objects))
	for i, o := range objects {
		values[i], _ = netbox.ParseValue(o.Kind, o.Value)
		for _, earlier := range values[:i] {
			if earlier.Span().Overlaps(values[i].Span()) {
				t.Errorf("%s %s overlaps %s %s", earlier.Kind, earlier, o.Kind, o.Value)
			}
		}
	}
}

func hashed(hash string) map[string]any { return map[string]any{netbox.DefaultHashField: hash} }
