package v1alpha1_test

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
)

func ExampleAddToScheme() {
	scheme := runtime.NewScheme()
	fmt.Println(v1alpha1.AddToScheme(scheme), scheme.Recognizes(v1alpha1.GroupVersion.WithKind("Pooldef")))
	// Output: <nil> true
}
