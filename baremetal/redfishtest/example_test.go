package redfishtest_test

import (
	"fmt"
	"log"

	"github.com/stmcginnis/gofish"
	"github.com/stmcginnis/gofish/redfish"

	"github.com/netclaim/netclaim/baremetal/redfishtest"
)

func Example() {
	bmc := redfishtest.NewServer(redfishtest.Options{})
	defer bmc.Close()

	client, err := gofish.Connect(gofish.ClientConfig{
		Endpoint: bmc.URL, HTTPClient: bmc.Client(), Username: redfishtest.Username, Password: redfishtest.Password,
	})
	if err != nil {
		log.Print(err)
		return
	}
	defer client.Logout()
	systems, err := client.Service.Systems()
	if err == nil {
		err = systems[0].Reset(redfish.OnResetType)
	}
	fmt.Println(bmc.System("1").On, err)
	// Output: true <nil>
}
