package netboxctrl_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/controllers/netboxctrl"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

// Schemas that differ only in their prose accept exactly the same resources.
func TestOurCRDsAreNetboxOperatorsButForTheProse(t *testing.T) {
	theirs := os.DirFS(testkit.PeerData(t, "netbox", "crds"))
	names, err := fs.Glob(theirs, "*.yaml")
	testkit.Must(t, err)
	testkit.Equal(t, 6, len(names))
	read := func(files fs.FS, name string) apiextensionsv1.CustomResourceDefinitionSpec {
		data, err := fs.ReadFile(files, name)
		testkit.Must(t, err)
		docs, err := controllertest.Decode[apiextensionsv1.CustomResourceDefinition](data)
		testkit.Must(t, err)
		return docs[0].Spec
	}
	for _, name := range names {
		testkit.Equal(t, read(theirs, name), read(crd.FS, name),
			cmpopts.IgnoreFields(apiextensionsv1.JSONSchemaProps{}, "Description"),
			cmpopts.IgnoreFields(apiextensionsv1.ValidationRule{}, "Message"),
			cmpopts.SortSlices(func(a, b apiextensionsv1.ValidationRule) bool { return a.Rule < b.Rule }))
	}
}

var loadPeerCRDs sync.Once

func setupWithPeerCRDs(t *testing.T) *fixture {
	t.Parallel()
	crds := testkit.PeerData(t, "netbox", "crds")
	loadPeerCRDs.Do(func() { peerPlane.CRDs = os.DirFS(crds) })
	return newFixture(t, peerPlane)
}

func TestNetboxOperatorsSamplesBecomeReady(t *testing.T) {
	for name, setup := range map[string]func(*testing.T) *fixture{"our CRDs": setup, "its CRDs": setupWithPeerCRDs} {
		t.Run(name, func(t *testing.T) {
			files, err := filepath.Glob(testkit.PeerData(t, "netbox", "samples", "*.yaml"))
			testkit.Must(t, err)
			testkit.Equal(t, 8, len(files))
			f := setup(t)
			for name, kind := range map[string]string{"environment": "text", "poolName": "text", "cfDataTypeBool": "boolean", "cfDataTypeInteger": "integer"} {
				f.SetField(netboxtest.Field{Name: name, Type: kind})
			}
			f.Add(netboxtest.Object{Kind: netbox.Prefix, Value: "2.0.0.0/16", Tenant: "Dunder-Mifflin, Inc.", Site: "DM-Akron"})
			f.Add(netboxtest.Object{Kind: netbox.Prefix, Value: "3.0.0.0/24", Tenant: "MY_TENANT", CustomFields: map[string]any{
				"environment": "Production", "poolName": "Pool 1", "cfDataTypeBool": true, "cfDataTypeInteger": 1.0,
			}})
			f.run()
			var applied []object
			for _, file := range files {
				docs, err := controllertest.Decode[unstructured.Unstructured](testkit.Read(t, file))
				testkit.Must(t, err)
				docs[0].SetNamespace(f.ns)
				testkit.Must(t, f.plane.Client.Create(t.Context(), docs[0]))
				typed, err := f.plane.Client.Scheme().New(docs[0].GroupVersionKind())
				testkit.Must(t, err)
				applied = append(applied, f.named(docs[0].GetName(), typed.(object)))
			}
			for _, obj := range applied {
				f.ready(obj)
			}
		})
	}
}

const notice = " // managed by netbox-operator, please don't edit it in Netbox unless you know what you're doing"

// leftByPeer stores an address claim, its child and, if reserved, their object
// and statuses, as netbox-operator does.
func (f *fixture) leftByPeer(name, value string, reserved bool) object {
	claim := f.create(name, address.claim(parent)).(*v1.IpAddressClaim)
	hash := (&netbox.IpAddressClaimRestorationData{Namespace: f.ns, Name: name, ParentPrefix: parent}).ComputeHash()
	child := &v1.IpAddress{Spec: v1.IpAddressSpec{IpAddress: value + "/32"}}
	child.Spec.CustomFields = map[string]string{netbox.DefaultHashField: hash}
	child.Finalizers = []string{netbox.IpAddressFinalizerName}
	child.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(claim, v1.GroupVersion.WithKind("IpAddressClaim"))}
	if !reserved {
		f.create(name, child)
		return claim
	}
	child.Annotations = map[string]string{netbox.IPManagedCustomFieldsAnnotationName: fmt.Sprintf(`{"netboxOperatorRestorationHash":%q}`, hash)}
	f.create(name, child)
	stored := f.Add(netboxtest.Object{
		Kind: netbox.Address, Value: value, Description: f.ns + "/" + name + " // " + notice, Comments: notice[1:],
		CustomFields: map[string]any{netbox.DefaultHashField: hash},
	})
	child.Status = v1.ObjectStatus{ID: stored.ID, URL: fmt.Sprint(f.URL, "/ipam/ip-addresses/", stored.ID), LastUpdated: metav1.NewTime(stored.LastUpdated)}
	claim.Status = v1.IpAddressClaimStatus{IpAddress: value + "/32", IpAddressDotDecimal: value, IpAddressName: name}
	conditions.Set(child, conditions.True("Ready", "IpReservedInNetbox", "in other words"))
	conditions.Set(claim, conditions.True("IPAssigned", "IPAddressCRCreated", "in other words"))
	conditions.Set(claim, conditions.True("Ready", "IPAddressResourceReady", "in other words"))
	for _, obj := range []object{child, claim} {
		testkit.Must(f.t, f.plane.Client.Status().Update(f.t.Context(), obj))
	}
	return claim
}

func TestTakingOverWritesNothing(t *testing.T) {
	for _, instance := range []string{netbox.OperatorInstance, "another-name"} {
		t.Run(instance, func(t *testing.T) {
			f := setup(t)
			f.opts.Instance = instance
			claim := f.leftByPeer("a", "10.0.0.7", true)
			process := f.run()
			f.until("both are reconciled", func() bool { return process.Reconciled() == 2 })
			testkit.Equal(t, 0, process.Writes()+process.Events())
			f.delete(claim)
			f.gone(f.child(claim, address))
			f.wantValues(address)
		})
	}
}

func TestAChildThatNetboxOperatorHadNotYetReservedIsFinished(t *testing.T) {
	f := setup(t)
	free, lost := f.leftByPeer("free", "10.0.0.7", false), f.leftByPeer("lost", "10.0.0.1", false)
	f.Add(netboxtest.Object{Kind: netbox.Address, Value: "10.0.0.1"})
	f.run()
	testkit.Equal(t, "10.0.0.7/32 10.0.0.2/32", valueOf(f.ready(free))+" "+valueOf(f.ready(lost)))
}

func TestADryRunPrintsWhatWouldBeWritten(t *testing.T) {
	t.Parallel()
	// It sees every namespace, so it needs a cluster of its own.
	own := &controllertest.ControlPlane{CRDs: crd.FS, AddToScheme: v1.AddToScheme}
	t.Cleanup(func() { testkit.Must(t, own.Stop()) })
	f := newFixture(t, own)
	backend, err := netboxapi.New(f.URL, netboxtest.ReadOnlyToken, netboxapi.Options{})
	testkit.Must(t, err)
	dryRun := func() string {
		var out bytes.Buffer
		testkit.Must(t, netboxctrl.DryRun(t.Context(), f.user(), backend, f.opts, &out))
		return out.String()
	}
	f.leftByPeer("settled", "10.0.0.7", true)
	testkit.Equal(t, "2 resources checked, 0 writes held back\n", dryRun())

	f.Edit(netbox.Address, 1, func(o *netboxtest.Object) { o.Comments = "edited" })
	fresh, waiting := f.create("fresh", prefix.claim(parent)), f.create("waiting", address.claim("10.1.0.0/24"))
	testkit.Contains(t, dryRun(),
		"NetBox: update address 10.0.0.7/32 (id 1): comments for "+f.ns+"/settled\n",
		"NetBox: allocate a /30 prefix in 10.0.0.0/16 for "+f.ns+"/fresh\n",
		"PrefixClaim "+f.ns+"/fresh: patch", netbox.AllocationFinalizerName,
		"IpAddressClaim "+f.ns+"/waiting: Warning event IPAddressResourceNotReady: NetBox has no parent prefix 10.1.0.0/24\n")
	for _, obj := range []object{fresh, waiting} {
		version := obj.GetResourceVersion()
		testkit.Must(t, f.get(obj))
		testkit.Equal(t, version, obj.GetResourceVersion())
	}
	testkit.Equal(t, 0, f.Writes()+len(f.events()))
}
