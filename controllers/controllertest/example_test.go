package controllertest_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/netclaim/netclaim/controllers/controllertest"
)

func ExampleDecode() {
	namespaces, err := controllertest.Decode[corev1.Namespace]([]byte(`
metadata: {name: first}
---
# An empty document is skipped.
---
metadata: {name: second}
`))
	fmt.Println(len(namespaces), namespaces[1].Name, err)
	// Output: 2 second <nil>
}
