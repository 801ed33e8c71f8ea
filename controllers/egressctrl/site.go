package egressctrl

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	ocpconfigv1 "github.com/openshift/api/config/v1"
	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
)

const crdFile = "config/crd/redhatcop.redhat.io_egressipams.yaml"

var errPeerCRD = errors.New("the CRD for EgressIPAM is egressip-ipam-operator's, which has no room for our status; apply " + crdFile)

// clusterKey names OpenShift's Infrastructure and Network.
var clusterKey = client.ObjectKey{Name: "cluster"}

// A site is what the cluster runs on.
type site struct {
	platform       egress.Platform
	infrastructure *ocpconfigv1.Infrastructure
	// connect is nil on bare metal.
	connect func(secret map[string][]byte) (egress.Cloud, error)
	// followsNetwork says that the plugin is the one in OpenShift's Network.
	followsNetwork bool
}

// A kind is one that the planner observes.
type kind struct {
	object client.Object
	list   client.ObjectList
}

func (s *site) kinds() []kind {
	kinds := []kind{
		{&v1alpha1.EgressIPAM{}, &v1alpha1.EgressIPAMList{}},
		{&corev1.Namespace{}, &corev1.NamespaceList{}},
		{&corev1.Node{}, &corev1.NodeList{}},
	}
	if s.platform.Plugin == egress.OpenShiftSDN {
		return append(kinds, kind{&ocpnetv1.NetNamespace{}, &ocpnetv1.NetNamespaceList{}}, kind{&ocpnetv1.HostSubnet{}, &ocpnetv1.HostSubnetList{}})
	}
	return append(kinds, kind{&ovnkube.EgressIP{}, &ovnkube.EgressIPList{}})
}

// GetInfrastructure returns OpenShift's Infrastructure as it was at the start,
// or nil on a cluster without one.
func (r *EgressIPAMReconciler) GetInfrastructure() *ocpconfigv1.Infrastructure {
	return r.infrastructure.DeepCopy()
}

// inspect fills in the site. It reads each kind once, since a watch that is
// refused would only wait.
func (r *EgressIPAMReconciler) inspect(ctx context.Context, clouds Clouds, needsOurCRD bool) error {
	err := r.checkCRD(ctx)
	if errors.Is(err, errPeerCRD) && !needsOurCRD {
		err = nil
	}
	if err == nil {
		err = r.findPlugin(ctx)
	}
	if err == nil {
		err = r.findCloud(ctx, clouds)
	}
	for _, k := range r.kinds() {
		if err == nil {
			err = r.live.List(ctx, k.list, client.Limit(1))
		}
	}
	switch {
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%w; grant the role in config/rbac/egress", err)
	case meta.IsNoMatchError(err):
		return fmt.Errorf("the network plugin is %s, but the cluster lacks its kinds: %w", r.platform.Plugin, err)
	}
	return err
}

func (r *EgressIPAMReconciler) checkCRD(ctx context.Context) error {
	var crd apiextensionsv1.CustomResourceDefinition
	switch err := r.live.Get(ctx, client.ObjectKey{Name: "egressipams." + v1alpha1.GroupVersion.Group}, &crd); {
	case apierrors.IsNotFound(err):
		return errors.New("the cluster has no CRD for EgressIPAM; apply " + crdFile)
	case err != nil:
		return err
	}
	for _, version := range crd.Spec.Versions {
		if _, ok := version.Schema.OpenAPIV3Schema.Properties["status"].Properties["cidrs"]; ok {
			return nil
		}
	}
	return errPeerCRD
}

// fetch reads one of OpenShift's settings, and reports whether there is one.
func (r *EgressIPAMReconciler) fetch(ctx context.Context, obj client.Object) (bool, error) {
	err := r.live.Get(ctx, clusterKey, obj)
	if meta.IsNoMatchError(err) || apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

func (r *EgressIPAMReconciler) serves(group, kind string) (bool, error) {
	_, err := r.client.RESTMapper().RESTMapping(schema.GroupKind{Group: group, Kind: kind}, "v1")
	if meta.IsNoMatchError(err) {
		return false, nil
	}
	return err == nil, err
}

func (r *EgressIPAMReconciler) findPlugin(ctx context.Context) (err error) {
	if r.opts.Plugin != "" {
		r.platform.Plugin, err = egress.ParsePlugin(string(r.opts.Plugin))
		return err
	}
	var network ocpconfigv1.Network
	if r.followsNetwork, err = r.fetch(ctx, &network); err != nil {
		return err
	}
	if r.followsNetwork {
		r.migrating.Store(migrating(&network))
		r.platform.Plugin, err = egress.ParsePlugin(pluginOf(&network))
		return err
	}
	sdn, sdnErr := r.serves(ocpnetv1.GroupName, "HostSubnet")
	ovn, ovnErr := r.serves(ovnkube.GroupVersion.Group, "EgressIP")
	switch {
	case sdnErr != nil || ovnErr != nil:
		return cmp.Or(sdnErr, ovnErr)
	case sdn && ovn:
		return errors.New("the cluster has both HostSubnets and EgressIPs, and no Network that says which count; name the plugin with --network-plugin")
	case sdn:
		r.platform.Plugin = egress.OpenShiftSDN
	case ovn:
		r.platform.Plugin = egress.OVNKubernetes
	default:
		return errors.New("the cluster has neither EgressIPs nor HostSubnets; it needs OVN-Kubernetes with egress IPs enabled, or OpenShiftSDN")
	}
	return nil
}

func pluginOf(network *ocpconfigv1.Network) string {
	return cmp.Or(network.Status.NetworkType, network.Spec.NetworkType)
}

// migrating reports whether OpenShift is moving to another plugin, and so
// rewrites the objects that we write.
func migrating(network *ocpconfigv1.Network) bool {
	target := network.Spec.NetworkType
	if m := network.Status.Migration; m != nil {
		target = cmp.Or(m.NetworkType, target)
	}
	return target != "" && target != pluginOf(network)
}

func (r *EgressIPAMReconciler) findCloud(ctx context.Context, clouds Clouds) error {
	infrastructure := &ocpconfigv1.Infrastructure{}
	if found, err := r.fetch(ctx, infrastructure); !found {
		return err
	}
	r.infrastructure = infrastructure
	status := cmp.Or(infrastructure.Status.PlatformStatus, &ocpconfigv1.PlatformStatus{})
	connect := clouds[status.Type]
	switch {
	case connect == nil && (status.Type == ocpconfigv1.AWSPlatformType || status.Type == ocpconfigv1.AzurePlatformType || status.Type == ocpconfigv1.GCPPlatformType):
		return fmt.Errorf("the cluster is on %s, whose addresses in use this program cannot read", status.Type)
	case connect == nil:
		return nil
	}
	if attaches, err := r.serves("cloud.network.openshift.io", "CloudPrivateIPConfig"); !attaches {
		return cmp.Or(err, fmt.Errorf("on %s it takes OpenShift 4.10 or later, which attaches egress addresses to machines; this cluster has no CloudPrivateIPConfig", status.Type))
	}
	if r.opts.Namespace == "" {
		return fmt.Errorf("on %s, NAMESPACE must say where Secret %s is", status.Type, CredentialsSecret)
	}
	r.platform.Cloud = true
	r.connect = func(secret map[string][]byte) (egress.Cloud, error) { return connect(status, secret) }
	return nil
}
