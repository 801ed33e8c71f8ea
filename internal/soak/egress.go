package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	ocpconfigv1 "github.com/openshift/api/config/v1"
	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/controllers/egressctrl"
	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
	"github.com/netclaim/netclaim/egress/egresstest"
	"github.com/netclaim/netclaim/internal/invariant"
	"github.com/netclaim/netclaim/simtest"
)

var openShiftCRDs = map[string][]string{"github.com/openshift/api": {
	"network/v1/zz_generated.crd-manifests/00[23]_*.yaml",
	"cloudnetwork/v1/zz_generated.crd-manifests/*.yaml",
	"config/v1/zz_generated.crd-manifests/*_infrastructures-Default.crd.yaml",
	"config/v1/zz_generated.crd-manifests/*_networks.crd.yaml",
}}

var egressTypes = runtime.SchemeBuilder{v1alpha1.AddToScheme, ovnkube.AddToScheme, ocpnetv1.Install, ocpconfigv1.Install}

// The cluster is an OpenShift on AWS. A cluster has one plugin, so an even seed
// picks one and an odd seed the other.
var egressDomain = &domain{name: "egress", types: egressTypes, setUp: func(ctx context.Context, d *domain) error {
	plugin := []egress.Plugin{egress.OVNKubernetes, egress.OpenShiftSDN}[*seed%2]
	log.Printf("egress: the plugin is %s", plugin)
	d.args = []string{"--network-plugin=" + string(plugin)}
	cloud, err := d.startAWS(ctx)
	if err != nil {
		return err
	}
	cloud.AddSubnet("10.1.0.0/24")
	cloud.AddSubnet("10.2.0.0/24")

	// Each zone has a node that stays healthy, and one that does not.
	var nodes []client.Object
	for i, zone := range []string{"1", "2", "1", "2"} {
		address := fmt.Sprintf("10.%s.0.%d", zone, 5+i)
		node := &corev1.Node{ObjectMeta: named(fmt.Sprint("gateway-", i)), Spec: corev1.NodeSpec{ProviderID: cloud.AddMachine(address)}}
		node.Labels = map[string]string{"zone": zone, "egress": "yes"}
		node.Annotations = map[string]string{"cloud.network.openshift.io/egress-ipconfig": `[{"interface":"nic","ifaddr":{"ipv4":"10.0.0.0/8"},"capacity":{"ip":99}}]`}
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
		if nodes = append(nodes, node); plugin == egress.OpenShiftSDN {
			nodes = append(nodes, &ocpnetv1.HostSubnet{ObjectMeta: named(node.Name), Host: node.Name, HostIP: address, Subnet: "10.128.0.0/23"})
		}
		if i >= 2 {
			d.load = append(d.load, func(ctx context.Context) error {
				return d.patchStatus(ctx, node, fmt.Sprintf(`{"status":{"conditions":[{"type":"Ready","status":%q}]}}`, pick(d.rand, "True", "Unknown")))
			})
		}
	}
	// The two pools compete for the same addresses.
	for _, name := range []string{"east", "west"} {
		d.fixed = append(d.fixed, &v1alpha1.EgressIPAM{ObjectMeta: named(name), Spec: v1alpha1.EgressIPAMSpec{
			TopologyLabel: "zone", NodeSelector: metav1.LabelSelector{MatchLabels: map[string]string{"egress": "yes"}},
			CIDRAssignments: []v1alpha1.CIDRAssignment{{CIDR: "10.1.0.0/24", LabelValue: "1"}, {CIDR: "10.2.0.0/24", LabelValue: "2"}},
		}})
	}
	d.vary("shop", 24, func(name string, _ int) []client.Object {
		ns := namespace(name)
		if ns.Annotations = map[string]string{egress.NamespaceAnnotation: pick(d.rand, "east", "west")}; plugin == egress.OpenShiftSDN {
			return objects(ns, &ocpnetv1.NetNamespace{ObjectMeta: named(name), NetName: name})
		}
		return objects(ns)
	}, func(int) string {
		if d.rand.IntN(4) == 0 {
			return fmt.Sprintf(`{"metadata":{"annotations":{%q:null}}}`, egress.NamespaceAssociationAnnotation)
		}
		return fmt.Sprintf(`{"metadata":{"annotations":{%q:%s}}}`, egress.NamespaceAnnotation, pick(d.rand, "null", `"east"`, `"west"`))
	})

	foreign := &ovnkube.EgressIP{ObjectMeta: named("theirs"), Spec: ovnkube.EgressIPSpec{EgressIPs: []string{"10.1.0.9"}}}
	foreign.Spec.NamespaceSelector.MatchLabels = map[string]string{"team": "theirs"}
	if plugin == egress.OpenShiftSDN {
		foreign.Spec.EgressIPs[0] = "192.0.2.9" // the other plugin's objects do not count
	}
	d.rules = invariant.EgressRules()
	d.ready = []client.ObjectList{&v1alpha1.EgressIPAMList{}}
	d.atRest = func(ctx context.Context) error {
		return errors.Join(invariant.Egress(ctx, d.Client, foreign.Name), d.allServed(ctx))
	}
	d.foreign = func(ctx context.Context) (string, error) {
		var now ovnkube.EgressIP
		err := d.Client.Get(ctx, client.ObjectKeyFromObject(foreign), &now)
		return fmt.Sprint(now.ResourceVersion, now.Spec), err
	}
	return d.create(ctx, append(nodes, foreign)...)
}}

// allServed stands in for Ready, which a namespace does not have: it has an
// address in each zone if it is in a pool, and none otherwise. None is a node's.
func (d *domain) allServed(ctx context.Context) error {
	var namespaces corev1.NamespaceList
	err := d.Client.List(ctx, &namespaces)
	for _, ns := range namespaces.Items {
		pool, has := ns.Annotations[egress.NamespaceAnnotation], ns.Annotations[egress.NamespaceAssociationAnnotation]
		addresses := strings.Split(has, ",")
		machines := func(address string) bool {
			return slices.Contains([]string{"10.1.0.5", "10.2.0.6", "10.1.0.7", "10.2.0.8"}, address)
		}
		if pool == "" && has != "" || pool != "" && len(addresses) != 2 || slices.ContainsFunc(addresses, machines) {
			err = errors.Join(err, fmt.Errorf("not served: namespace %s in pool %q has %q", ns.Name, pool, has))
		}
	}
	return err
}

// startAWS returns an EC2 in the domain's weather, and tells the cluster of it.
func (d *domain) startAWS(ctx context.Context) (*egresstest.Cloud, error) {
	cloud := egresstest.NewAWS()
	d.atEnd(cloud.Close)
	cloud.SetFault(d.weather.overHTTP(egresstest.Throttle))
	// An Infrastructure's endpoints must have TLS.
	target, err := url.Parse(cloud.URL)
	if err != nil {
		return nil, err
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, r *http.Request, _ error) { simtest.Drop(w, r, nil) }
	var front simtest.Server
	simtest.Start(&front, proxy, simtest.Options{TLS: true})
	d.atEnd(front.Close)
	roots := filepath.Join(d.dir, "ec2.pem")
	d.env = []string{"SSL_CERT_FILE=" + roots}
	cluster := &ocpconfigv1.Infrastructure{ObjectMeta: named("cluster")}
	return cloud, errors.Join(
		os.WriteFile(roots, front.CACert, 0o600),
		d.create(ctx, cluster, &corev1.Secret{ObjectMeta: d.meta(egressctrl.CredentialsSecret), Data: cloud.Secret}),
		d.patchStatus(ctx, cluster, fmt.Sprintf(
			`{"status":{"platformStatus":{"type":"AWS","aws":{"region":"eu-west-1","serviceEndpoints":[{"name":"ec2","url":%q}]}}}}`, front.URL)),
	)
}
