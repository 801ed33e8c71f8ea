package floatingipctrl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/config/samples"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
	"github.com/netclaim/netclaim/internal/testkit"
)

// stored creates a resource as openstack-fip-controller leaves it.
func (f *fixture) stored(kind, finalizer, name, spec, status string) {
	f.t.Helper()
	obj := &unstructured.Unstructured{}
	testkit.Must(f.t, obj.UnmarshalJSON(fmt.Appendf(nil,
		`{"apiVersion":"openstack.repl.info/v1beta1","kind":%q,"metadata":{"namespace":%q,"name":%q,"finalizers":["finalizer.%s.openstack.repl.info"]},"spec":%s}`,
		kind, f.ns, name, finalizer, spec)))
	testkit.Must(f.t, plane.Client.Create(f.t.Context(), obj))
	testkit.Must(f.t, plane.Client.Status().Patch(f.t.Context(), obj, client.RawPatch("application/merge-patch+json", []byte(`{"status":`+status+`}`))))
}

// storedPair leaves an address on a node, with an Associate named after it.
func (f *fixture) storedPair(fip, node string) floatingip.Address {
	a := f.sim.AddAddress(f.public, f.ports[node].ID, "")
	f.stored("FloatingIP", "floatingip", fip, `{"network":"public"}`, fmt.Sprintf(`{"ID":%q,"FloatingIP":"%s","PortID":%q}`, a.ID, a.IP, a.At.PortID))
	f.stored("FloatingIPAssociate", "floatingipassociate", f.nodeName(node), fmt.Sprintf(`{"floatingIP":%q,"node":%q}`, fip, f.nodeName(node)), `{}`)
	return a
}

func (f *fixture) storedSet(name, network string, nodes ...string) *v1beta1.FloatingIPSet {
	list := ""
	for _, node := range nodes {
		list += fmt.Sprintf(",%q", f.nodeName(node))
	}
	f.stored("FloatingIPSet", "floatingipset", name, fmt.Sprintf(`{"network":%q,"nodeSelector":{"role":%q}}`, network, f.ns), `{"Nodes":[`+list[1:]+`]}`)
	return f.set(name, "")
}

func TestThePeersSetIsTakenOverWithNoAddressChanging(t *testing.T) {
	f := setup(t)
	f.join("a", "b", "departed", "own")
	f.label("departed", false)
	f.label("own", false)
	a, b := f.storedPair("floatingip-x7k2p", "a"), f.storedPair("floatingip-9qzt4", "b")
	f.storedPair("floatingip-m3m3m", "departed")
	own := f.storedPair("shop", "own")
	set := f.storedSet("edge", "public", "b", "a", "departed", "own")
	want := map[string]string{a.ID: "a", b.ID: "b", own.ID: "own"}

	process := f.run()
	f.serves(set, "a", "b")
	f.ready(f.fip("floatingip-x7k2p"), f.associate(f.nodeName("a"), "", ""), f.fip("shop"), f.associate(f.nodeName("own"), "", ""))
	testkit.Equal(t, want, f.placement())
	f.emits("Normal TakenOver")
	for _, event := range f.events() {
		testkit.Contains(t, event, "Normal")
	}

	t.Log("From now on, the status is no longer the only proof.")
	process.Stop()
	fips, _ := f.children()
	for i := range fips {
		if saved := f.wipe(&fips[i])[0]; saved.GetName() == "shop" {
			f.create(saved)
		}
	}
	f.costs(0, func() { f.run(); f.ready(f.fip("shop"), f.fip("floatingip-9qzt4"), f.fip("floatingip-x7k2p")) })
	testkit.Equal(t, want, f.placement())

	f.remove(set)
	testkit.Equal(t, map[string]string{own.ID: "own"}, f.placement())
}

// The status is the only proof of ownership, and here the address seems gone.
func TestATakeoverThatStartsInTheWrongProjectLosesNoAddress(t *testing.T) {
	f := setup(t)
	f.join("a")
	a := f.storedPair("floatingip-x7k2p", "a")
	set := f.storedSet("edge", "public", "a")

	wrong := neutrontest.NewServer(neutrontest.Options{})
	defer wrong.Close()
	wrong.AddExternalNetwork("public", "192.0.2.0/24")
	f.Cloud = wrong
	process := f.runChecking()
	f.notReady(set, "PortNotFound")
	process.Stop()

	f.Cloud = f.sim
	f.run()
	f.serves(set, "a")
	testkit.Equal(t, map[string]string{a.ID: "a"}, f.placement())
}

func TestThePeersResourcesThatWereDeletedMeanwhileAreFinalized(t *testing.T) {
	f := setup(t)
	f.join("a", "b", "c")
	f.storedPair("floatingip-x7k2p", "a")
	f.storedPair("shop", "b")
	f.stored("FloatingIP", "floatingip", "misspelt", `{"network":"pubic"}`, `{"ID":"","FloatingIP":"","PortID":""}`)
	f.stored("FloatingIPAssociate", "floatingipassociate", f.nodeName("c"), fmt.Sprintf(`{"floatingIP":"floatingip-gone5","node":%q}`, f.nodeName("c")), `{}`)
	doomed := []client.Object{f.storedSet("edge", "public", "a", "c", "without-children"), f.associate(f.nodeName("b"), "", ""), f.fip("misspelt")}
	for _, obj := range doomed {
		f.delete(obj)
	}
	f.run()
	f.remove(doomed...)
	f.eventually(func() error {
		return f.areGone(f.associate(f.nodeName("a"), "", ""), f.associate(f.nodeName("c"), "", ""))
	})
	f.holds("")
}

func TestAChildThatThePeersSetsSharedGoesToTheSetOfItsNetwork(t *testing.T) {
	f := setup(t)
	f.AddRouter(f.AddExternalNetwork("other", "192.0.2.0/24"), f.private)
	f.join("a")
	a := f.storedPair("floatingip-x7k2p", "a")
	other, edge := f.storedSet("a-other", "other", "a"), f.storedSet("edge", "public", "a")
	f.run()
	f.ready(other, edge)
	f.holds("a", "a")
	f.remove(other)
	testkit.Equal(t, map[string]string{a.ID: "a"}, f.placement())
}

func TestThePeersScaffoldedSamplesAreRejected(t *testing.T) {
	paths, err := filepath.Glob(testkit.PeerData(t, "floatingip", "*.yaml"))
	testkit.Must(t, err)
	testkit.Equal(t, 3, len(paths))
	f := setup(t)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		testkit.Must(t, err)
		testkit.Fails(t, f.apply(data), nil, "Required value")
	}
}

func TestOurSamplesAreValid(t *testing.T) {
	testkit.Must(t, setup(t).apply(samples.FloatingIP))
}

func (f *fixture) apply(file []byte) error {
	docs, err := controllertest.Decode[unstructured.Unstructured](file)
	for _, doc := range docs {
		doc.SetNamespace(f.ns)
		if err := plane.Client.Create(f.t.Context(), doc, client.DryRunAll); err != nil {
			return err
		}
	}
	return err
}
