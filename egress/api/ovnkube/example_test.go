package ovnkube_test

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/netclaim/netclaim/egress/api/ovnkube"
)

func ExampleAddToScheme() {
	scheme := runtime.NewScheme()
	err := ovnkube.AddToScheme(scheme)
	fmt.Println(scheme.Recognizes(ovnkube.GroupVersion.WithKind("EgressIP")), err)
	// Output: true <nil>
}
