package openstacklab_test

import (
	"fmt"

	"github.com/netclaim/netclaim/internal/openstacklab"
)

func ExampleGetenv() {
	fmt.Println(openstacklab.Getenv("OS_USERNAME=admin", "OS_USERNAME=tenant")("OS_USERNAME"))
	// Output: tenant
}
