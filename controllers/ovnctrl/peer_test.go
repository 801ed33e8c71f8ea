package ovnctrl_test

import (
	"errors"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ovn"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

// cloudovn's specs lack fields that ours require. This test stores such specs
// while the CRDs allow it, so it cannot run beside the others.
func TestWhatCloudovnStoredIsServedOrCanBeDeleted(t *testing.T) {
	f := newFixture(t, ovntest.Options{})
	setRequired := func(plural, fields string) {
		definition := &unstructured.Unstructured{}
		definition.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
		definition.SetName(plural + "." + v1.GroupVersion.Group)
		patch := `[{"op":"add","path":"/spec/versions/0/schema/openAPIV3Schema/properties/spec/required","value":` + fields + `}]`
		testkit.Must(t, plane.Client.Patch(t.Context(), definition, client.RawPatch(types.JSONPatchType, []byte(patch))))
	}
	store := func(obj object, kind string, spec map[string]any, opts ...client.CreateOption) error {
		old := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
		old.SetGroupVersionKind(v1.GroupVersion.WithKind(kind))
		old.SetNamespace(obj.GetNamespace())
		old.SetName(obj.GetName())
		old.SetLabels(obj.GetLabels())
		old.SetFinalizers(obj.GetFinalizers())
		return plane.Client.Create(t.Context(), old, opts...)
	}
	red, public, a, b := f.red(), f.public(), f.subnet("a"), f.subnet("b")
	red.Finalizers, a.Finalizers = []string{ovn.VPCFinalizer}, []string{ovn.SubnetFinalizer}
	setRequired("vpcs", `[]`)
	setRequired("subnets", `[]`)
	controllertest.Eventually(t, func() error { return store(red, "VPC", map[string]any{"cidrs": []any{"10.0.0.0/16"}}) })
	controllertest.Eventually(t, func() error { return store(a, "Subnet", map[string]any{}) })
	testkit.Must(t, store(b, "Subnet", map[string]any{}))
	testkit.Must(t, store(public, "UnderlayNetwork", map[string]any{"defaultInterface": "eth0"}))
	setRequired("vpcs", `["namespaces"]`)
	setRequired("subnets", `["vpc"]`)
	controllertest.Eventually(t, func() error {
		if !apierrors.IsInvalid(store(f.vpc("probe"), "VPC", map[string]any{}, client.DryRunAll)) ||
			!apierrors.IsInvalid(store(f.subnet("probe"), "Subnet", map[string]any{}, client.DryRunAll)) {
			return errors.New("the CRDs do not require their fields yet")
		}
		return nil
	})

	f.run()
	f.ready(red, public)
	f.becomes(a, v1.FAILED, "InvalidSpec", "vpc is required")
	f.delete(a)
	f.gone(a)
	f.patch(red, `{"spec":{"namespaces":["*"]}}`)
	f.patch(b, `{"spec":{"vpc":"`+red.Name+`","cidrs":["10.0.1.0/24"]}}`)
	f.ready(b)
}
