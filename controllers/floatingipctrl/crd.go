package floatingipctrl

import (
	"context"
	"fmt"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
)

// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,resourceNames=floatingips.openstack.repl.info,verbs=get

// checkCRD refuses a CRD that lacks our status, such as openstack-fip-controller's,
// which the chart leaves in place. If it dropped those fields, a FloatingIP would
// store its holder again and again, and never be attached.
func checkCRD(live client.Reader) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var crd apiextensionsv1.CustomResourceDefinition
	if err := live.Get(ctx, client.ObjectKey{Name: "floatingips." + v1beta1.GroupVersion.Group}, &crd); err != nil {
		return fmt.Errorf("cannot check the CRD for FloatingIP: %w", err)
	}
	if !slices.ContainsFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return v.Schema != nil && v.Schema.OpenAPIV3Schema != nil && v.Schema.OpenAPIV3Schema.Properties["status"].Properties["observedUID"].Type != ""
	}) {
		return fmt.Errorf("the CRD %s lacks our status fields; run `netclaim crds floatingip | kubectl apply -f -`", crd.Name)
	}
	return nil
}
