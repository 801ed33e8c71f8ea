package egressctrl_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	ocpconfigv1 "github.com/openshift/api/config/v1"
	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/controllers/egressctrl"
	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
	"github.com/netclaim/netclaim/egress/egresstest"
	"github.com/netclaim/netclaim/internal/ctrltest"
	"github.com/netclaim/netclaim/internal/testkit"
)

const poolCRD = "redhatcop.redhat.io_egressipams.yaml"

var (
	// plane is an OpenShift with the kinds of both plugins. All that the
	// controller serves is cluster-scoped, so tests take turns.
	plane = &controllertest.ControlPlane{
		CRDs:     only(crd.FS, poolCRD),
		MoreCRDs: []fs.FS{egressIPCRD()},
		ModuleCRDs: map[string][]string{"github.com/openshift/api": {
			"network/v1/zz_generated.crd-manifests/00[23]_*.yaml",
			"cloudnetwork/v1/zz_generated.crd-manifests/*.yaml",
			"config/v1/zz_generated.crd-manifests/*_infrastructures-Default.crd.yaml",
			"config/v1/zz_generated.crd-manifests/*_networks.crd.yaml",
		}},
		AddToScheme: egressctrl.AddToScheme,
	}
)

func TestMain(m *testing.M) { ctrltest.Main(m, plane) }

func only(files fs.FS, name string) fs.FS {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		panic(err)
	}
	return fstest.MapFS{name: {Data: data}}
}

// egressIPCRD prefers OVN-Kubernetes' own definition.
func egressIPCRD() fs.FS {
	if dir := os.Getenv("NETCLAIM_PEER_DATA"); dir != "" {
		return only(os.DirFS(dir+"/egress"), "k8s.ovn.org_egressips.yaml")
	}
	return egresstest.CRDs
}

// A cluster has nodes a1 and a2 in zone a, and b1 in zone b.
type cluster struct {
	*testing.T
	plugin egress.Plugin
	clouds egressctrl.Clouds
	opts   egressctrl.Options
}

func newCluster(t *testing.T, plugin egress.Plugin) *cluster {
	plane.Require(t)
	c := &cluster{T: t, plugin: plugin}
	t.Cleanup(c.empty)
	c.create(&ocpconfigv1.Network{
		ObjectMeta: named("cluster"),
		Spec:       ocpconfigv1.NetworkSpec{NetworkType: string(plugin)}, Status: ocpconfigv1.NetworkStatus{NetworkType: string(plugin)},
	})
	for _, name := range []string{"a1", "a2", "b1"} {
		c.node(name, map[string]string{"zone": name[:1]})
	}
	return c
}

func onBothPlugins(t *testing.T, test func(c *cluster)) {
	for _, plugin := range []egress.Plugin{egress.OpenShiftSDN, egress.OVNKubernetes} {
		t.Run(string(plugin), func(t *testing.T) { test(newCluster(t, plugin)) })
	}
}

func (c *cluster) empty() {
	ctx := context.WithoutCancel(c.Context())
	for _, pool := range list[v1alpha1.EgressIPAM](c, &v1alpha1.EgressIPAMList{}) {
		c.patch(pool, `{"metadata":{"finalizers":null}}`)
	}
	for _, kind := range []client.Object{
		&v1alpha1.EgressIPAM{}, &corev1.Node{}, &ocpnetv1.HostSubnet{}, &ocpnetv1.NetNamespace{}, &ovnkube.EgressIP{},
		&ocpconfigv1.Network{}, &ocpconfigv1.Infrastructure{},
	} {
		testkit.Must(c, plane.Client.DeleteAllOf(ctx, kind))
	}
	testkit.Must(c, plane.Client.DeleteAllOf(ctx, &corev1.Event{}, client.InNamespace("default")))
	for _, ns := range c.namespaces() {
		testkit.Must(c, plane.Client.DeleteAllOf(ctx, &corev1.Event{}, client.InNamespace(ns.Name)))
		c.deleteNamespace(ns.Name)
	}
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func (c *cluster) create(objects ...client.Object) {
	c.Helper()
	for _, obj := range objects {
		testkit.Must(c, plane.Client.Create(c.Context(), obj))
	}
}

func (c *cluster) patch(obj client.Object, format string, args ...any) {
	c.Helper()
	testkit.Must(c, plane.Client.Patch(context.WithoutCancel(c.Context()), obj, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))))
}

func list[T any](c *cluster, into client.ObjectList, opts ...client.ListOption) (items []*T) {
	c.Helper()
	testkit.Must(c, plane.Client.List(context.WithoutCancel(c.Context()), into, opts...))
	testkit.Must(c, meta.EachListItem(into, func(item runtime.Object) error { items = append(items, any(item).(*T)); return nil }))
	return items
}

func (c *cluster) user() *rest.Config {
	return ctrltest.ShippedUser(c, plane, "egress/role.yaml", "egress/own_namespace.yaml")
}

func (c *cluster) controller() controllertest.Controller {
	return controllertest.Controller{Config: c.user(), Setup: func(mgr manager.Manager, _ func(http.RoundTripper) http.RoundTripper) error {
		return egressctrl.Setup(mgr, c.clouds, c.opts)
	}}
}

func (c *cluster) run() *controllertest.Process { return plane.Run(c, c.controller()) }

func (c *cluster) node(name string, labels map[string]string) {
	c.create(&corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
	})
	if c.plugin == egress.OpenShiftSDN {
		c.create(&ocpnetv1.HostSubnet{ObjectMeta: named(name), Host: name, HostIP: "192.0.2.1", Subnet: "10.128.0.0/23"})
	}
}

func (c *cluster) failNode(name string) {
	testkit.Must(c, plane.Client.Status().Patch(c.Context(), &corev1.Node{ObjectMeta: named(name)},
		client.RawPatch(types.MergePatchType, []byte(`{"status":{"conditions":[{"type":"Ready","status":"Unknown"}]}}`))))
}

func usualPool() *v1alpha1.EgressIPAM {
	return &v1alpha1.EgressIPAM{ObjectMeta: named("p"), Spec: v1alpha1.EgressIPAMSpec{
		TopologyLabel:   "zone",
		CIDRAssignments: []v1alpha1.CIDRAssignment{{CIDR: "10.1.0.0/24", LabelValue: "a"}, {CIDR: "10.2.0.0/24", LabelValue: "b"}},
	}}
}

func (c *cluster) pool() *v1alpha1.EgressIPAM {
	pool := &v1alpha1.EgressIPAM{}
	testkit.Must(c, client.IgnoreNotFound(plane.Client.Get(c.Context(), client.ObjectKey{Name: "p"}, pool)))
	return pool
}

// join creates a namespace in pool p, and may pin addresses.
func (c *cluster) join(name string, pin ...string) {
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{egress.NamespaceAnnotation: "p"}}}
	if len(pin) > 0 {
		ns.Annotations[egress.NamespaceAssociationAnnotation] = strings.Join(pin, ",")
	}
	c.createNamespace(ns)
}

func (c *cluster) createNamespace(ns *corev1.Namespace) {
	if c.plugin == egress.OpenShiftSDN {
		c.create(&ocpnetv1.NetNamespace{ObjectMeta: named(ns.Name), NetName: ns.Name})
	}
	c.create(ns)
}

func (c *cluster) annotate(name, key string, value *string) {
	text := "null"
	if value != nil {
		text = fmt.Sprintf("%q", *value)
	}
	c.patch(&corev1.Namespace{ObjectMeta: named(name)}, `{"metadata":{"annotations":{%q:%s}}}`, key, text)
}

// deleteNamespace also does the part of the namespace controller and the plugin.
func (c *cluster) deleteNamespace(name string) {
	ctx, ns := context.WithoutCancel(c.Context()), &corev1.Namespace{ObjectMeta: named(name)}
	testkit.Must(c, errors.Join(
		plane.Client.Delete(ctx, ns), plane.Client.SubResource("finalize").Update(ctx, &corev1.Namespace{ObjectMeta: named(name)}),
		client.IgnoreNotFound(plane.Client.Delete(ctx, &ocpnetv1.NetNamespace{ObjectMeta: named(name)})),
	))
}

func (c *cluster) namespaces() []*corev1.Namespace {
	return slices.DeleteFunc(list[corev1.Namespace](c, &corev1.NamespaceList{}), func(ns *corev1.Namespace) bool {
		return ns.Name == "default" || strings.HasPrefix(ns.Name, "kube-")
	})
}
