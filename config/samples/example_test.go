package samples_test

import (
	"bytes"
	"fmt"

	"github.com/netclaim/netclaim/config/samples"
)

func Example() {
	fmt.Println(bytes.Count(samples.NetBox, []byte("\nkind: ")), "claims")
	// Output: 5 claims
}
