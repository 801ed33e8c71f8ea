package cloudapi_test

import (
	"fmt"

	"github.com/netclaim/netclaim/internal/cloudapi"
)

func ExampleCredentials() {
	fmt.Println(cloudapi.Credentials(map[string][]byte{"id": []byte("me\n"), "key": []byte(" k")}, "id", "key"))
	// Output: [me k] <nil>
}
