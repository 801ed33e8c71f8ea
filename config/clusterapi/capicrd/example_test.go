package capicrd_test

import (
	"fmt"
	"io/fs"

	"github.com/netclaim/netclaim/config/clusterapi/capicrd"
)

func Example() {
	fmt.Println(fs.Glob(capicrd.FS, "ipam*"))
	// Output: [ipam.cluster.x-k8s.io_ipaddressclaims.yaml ipam.cluster.x-k8s.io_ipaddresses.yaml] <nil>
}
