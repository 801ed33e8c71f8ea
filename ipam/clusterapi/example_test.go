package clusterapi_test

import (
	"fmt"

	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/ipam/clusterapi"
)

func Example() {
	pool := clusterapi.ParsePool(clusterapi.PoolKey{Namespace: "default", Name: "lan"}, v1alpha1.PoolSpec{
		Addresses: []string{"192.0.2.0/24"}, Prefix: 24, Gateway: "192.0.2.1",
		FixedAddresses: []v1alpha1.FixedAddress{{ClaimName: "api", Address: "192.0.2.2"}},
	})
	var book clusterapi.Book
	book.SetPool(pool)
	for _, claim := range []string{"worker", "api"} {
		fmt.Println(book.Assign(clusterapi.Name{Namespace: "default", Name: claim}, "uid", pool.Key))
	}
	fmt.Println(book.Usage(pool.Key).Free, "free")
	// Output:
	// 192.0.2.3 <nil>
	// 192.0.2.2 <nil>
	// 251 free
}
