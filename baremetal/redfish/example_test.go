package redfish_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/redfish"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
)

func ExampleProxy() {
	bmc := redfishtest.NewServer(redfishtest.Options{Systems: 2})
	defer bmc.Close()
	proxy := redfish.NewProxy(redfish.Options{})
	defer proxy.Close()

	const password = "256 random bits in real life"
	proxy.Grant("a1", baremetal.Access{Username: "lease-1", PasswordHash: baremetal.HashPassword(password), BMC: bmc.BMC("1")})
	get := func(path string) {
		r, w := httptest.NewRequest(http.MethodGet, "/redfish/v1/"+path, nil), httptest.NewRecorder()
		r.SetBasicAuth("lease-1", password)
		proxy.ServeHTTP(w, r)
		fmt.Println(w.Code, path)
	}
	get("Systems/1")
	get("Systems/2")
	get("AccountService")
	proxy.Revoke("a1")
	get("Systems/1")
	// Output:
	// 200 Systems/1
	// 403 Systems/2
	// 403 AccountService
	// 401 Systems/1
}
