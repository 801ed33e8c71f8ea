// Package unittest stands for your own code. Its test runs it on the NetBox
// simulator, with no cluster and no server to install.
package unittest

import (
	"context"
	"fmt"

	"github.com/netclaim/netclaim/netbox"
)

// HostsLine claims a machine's address, and returns its line for /etc/hosts.
func HostsLine(ctx context.Context, client *netbox.Client, prefix, name string) (string, error) {
	got, err := client.Claim(ctx, netbox.Claim{Owner: netbox.Owner{Namespace: "lab", Name: name}, Kind: netbox.Address, Parent: prefix})
	if err != nil {
		return "", err
	}
	return fmt.Sprint(got.Value.Addr(), " ", name), nil
}
