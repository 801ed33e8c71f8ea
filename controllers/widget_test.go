package controllers_test

import (
	"slices"
	"testing"
	"testing/fstest"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/ctrltest"
)

// A Widget is someone else's kind. It has no Conditions method.
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Want string `json:"want"`
	} `json:"spec"`
	Status struct {
		Have   string             `json:"have,omitempty"`
		Checks []metav1.Condition `json:"checks,omitempty"`
	} `json:"status"`
}

func (w *Widget) DeepCopyObject() runtime.Object {
	c := *w
	c.ObjectMeta, c.Status.Checks = *w.DeepCopy(), slices.Clone(w.Status.Checks)
	return &c
}

func checks(w *Widget) *[]metav1.Condition { return &w.Status.Checks }

type WidgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Widget `json:"items"`
}

func (l *WidgetList) DeepCopyObject() runtime.Object {
	c := *l
	c.Items = slices.Clone(l.Items)
	return &c
}

func addWidgets(s *runtime.Scheme) error {
	version := schema.GroupVersion{Group: "example.com", Version: "v1"}
	s.AddKnownTypes(version, &Widget{}, &WidgetList{})
	metav1.AddToGroupVersion(s, version)
	return nil
}

var plane = &controllertest.ControlPlane{AddToScheme: addWidgets, CRDs: fstest.MapFS{"widgets.yaml": {Data: []byte(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`)}}}

func TestMain(m *testing.M) { ctrltest.Main(m, plane) }
