package egresstest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/netclaim/netclaim/simtest"
)

// ResourceGroup has the machines of the Azure simulator. Its virtual network is
// in another.
const ResourceGroup = "cluster"

const (
	azureSecret  = "simulated-azure-secret"
	azureToken   = "simulated-azure-token"
	azureGroup   = "/subscriptions/subscription/resourceGroups/" + ResourceGroup + "/providers/"
	azureNetwork = "/subscriptions/subscription/resourceGroups/network/providers/Microsoft.Network/virtualNetworks/main"
)

type object = map[string]any

// NewAzure starts a login service and a Resource Manager on one URL. It speaks
// TLS, so give the adapter its TLSConfig. Close it when done.
func NewAzure() *Cloud {
	c := &Cloud{
		Secret: map[string][]byte{
			"azure_tenant_id": []byte("tenant"), "azure_client_id": []byte("client"),
			"azure_client_secret": []byte(azureSecret), "azure_subscription_id": []byte("subscription"),
		},
		providerID: func(machine string) string { return "azure://" + azureMachine(machine) },
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{tenant}/v2.0/.well-known/openid-configuration", func(w http.ResponseWriter, r *http.Request) {
		base := "https://" + r.Host + "/" + r.PathValue("tenant")
		reply(w, http.StatusOK, object{"issuer": base + "/v2.0", "token_endpoint": base + "/oauth2/v2.0/token", "authorization_endpoint": base + "/oauth2/v2.0/authorize"})
	})
	mux.HandleFunc("POST /{tenant}/oauth2/v2.0/token", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("tenant") != "tenant" || r.FormValue("client_id") != "client" || r.FormValue("client_secret") != azureSecret {
			reply(w, http.StatusUnauthorized, object{"error": "invalid_client"})
			return
		}
		reply(w, http.StatusOK, object{"token_type": "Bearer", "access_token": azureToken, "expires_in": 3600})
	})
	mux.Handle("GET "+azureGroup+"Microsoft.Network/networkInterfaces", c.resource(c.interfaces))
	mux.Handle("GET "+azureNetwork, c.resource(c.network))
	simtest.Start(&c.Server, mux, simtest.Options{
		TLS:     true,
		IsLogin: func(r *http.Request) bool { return !strings.HasPrefix(r.URL.Path, "/subscriptions/") },
	})
	return c
}

func azureMachine(name string) string {
	return azureGroup + "Microsoft.Compute/virtualMachines/" + name
}

func (c *Cloud) resource(render func(*http.Request) object) http.Handler {
	return c.serve(func(w http.ResponseWriter, r *http.Request, fault refusal) {
		refuse := func(status int, code string) {
			w.Header().Set("Retry-After-Ms", "1")
			reply(w, status, object{"error": object{"code": code, "message": fmt.Sprintf("Request %d failed", c.Requests())}})
		}
		switch {
		case r.Header.Get("Authorization") != "Bearer "+azureToken:
			refuse(http.StatusUnauthorized, "InvalidAuthenticationToken")
		case fault == throttled:
			refuse(http.StatusTooManyRequests, "TooManyRequests")
		case fault == forbidden:
			refuse(http.StatusForbidden, "AuthorizationFailed")
		default:
			reply(w, http.StatusOK, render(r))
		}
	})
}

func (c *Cloud) interfaces(r *http.Request) object {
	nics, next := page(c.nics, r.FormValue("$skiptoken"))
	var items []object
	for _, n := range nics {
		subnet := object{"id": fmt.Sprint(azureNetwork, "/subnets/subnet-", n.subnet)}
		items = append(items, object{"name": n.machine + "-nic", "properties": object{
			"virtualMachine":   object{"id": azureMachine(n.machine)},
			"ipConfigurations": []object{{"properties": object{"subnet": subnet}}},
		}})
	}
	if next == "" {
		return object{"value": items}
	}
	return object{"value": items, "nextLink": "https://" + r.Host + r.URL.Path + "?$skiptoken=" + next}
}

// network has the addresses only if it is asked to expand them.
func (c *Cloud) network(r *http.Request) object {
	var subnets []object
	for i, prefixes := range c.subnets {
		var configs []object
		for _, n := range c.nics {
			for _, addr := range n.addrs {
				config := object{"id": azureGroup + "Microsoft.Network/networkInterfaces/" + n.machine + "-nic/ipConfigurations/" + addr.String()}
				if r.FormValue("$expand") == "subnets/ipConfigurations" {
					config["properties"] = object{"privateIPAddress": addr}
				}
				if n.subnet == i {
					configs = append(configs, config)
				}
			}
		}
		properties := object{"addressPrefix": prefixes[0], "ipConfigurations": configs}
		if len(prefixes) > 1 {
			properties = object{"addressPrefixes": prefixes, "ipConfigurations": configs}
		}
		subnets = append(subnets, object{"properties": properties})
	}
	return object{"id": azureNetwork, "properties": object{"subnets": subnets}}
}

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have left
}
