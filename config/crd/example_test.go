package crd_test

import (
	"fmt"
	"io/fs"

	"github.com/netclaim/netclaim/config/crd"
)

func Example() {
	fmt.Println(fs.Glob(crd.FS, "netbox.dev_prefix*"))
	// Output: [netbox.dev_prefixclaims.yaml netbox.dev_prefixes.yaml] <nil>
}
