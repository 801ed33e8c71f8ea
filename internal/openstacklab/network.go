package openstacklab

import (
	"fmt"
	"net/http"
	"net/netip"
	"strings"

	"github.com/netclaim/netclaim/floatingip"
)

func (p *Project) url(path string) string { return p.NeutronURL + "/v2.0/" + path }

// AddExternalNetwork implements [Cloud].
func (p *Project) AddExternalNetwork(name string, cidrs ...string) floatingip.Network {
	return p.addNetwork(p.admin, object{"router:external": true}, name, cidrs)
}

// AddNetwork implements [Cloud].
func (p *Project) AddNetwork(name string, cidrs ...string) floatingip.Network {
	return p.addNetwork(p.member, object{}, name, cidrs)
}

func (p *Project) addNetwork(token string, fields object, name string, cidrs []string) floatingip.Network {
	fields["name"] = name + "-" + p.name
	n := create[floatingip.Network](token, p.url("networks"), "network", fields)
	for i, cidr := range cidrs {
		subnet := object{"network_id": n.ID, "name": fmt.Sprint(n.Name, "-", i), "cidr": cidr, "ip_version": 4, "enable_dhcp": false}
		if strings.Contains(cidr, ":") {
			subnet["ip_version"] = 6
		}
		n.SubnetIDs = append(n.SubnetIDs, create[resource](token, p.url("subnets"), "subnet", subnet).ID)
	}
	return n
}

// Share implements [Cloud].
func (p *Project) Share(external floatingip.Network) {
	call(p.admin, http.MethodPut, p.url("networks/"+external.ID), object{"network": object{"shared": true}}, nil)
}

// AddRouter implements [Cloud], for the private network's first subnet.
func (p *Project) AddRouter(external, private floatingip.Network) {
	router := create[resource](p.member, p.url("routers"), "router", object{"external_gateway_info": object{"network_id": external.ID}})
	call(p.member, http.MethodPut, p.url("routers/"+router.ID+"/add_router_interface"), object{"subnet_id": private.SubnetIDs[0]}, nil)
}

// AddPort implements [Cloud].
func (p *Project) AddPort(private floatingip.Network, server string, fixedIPs ...string) floatingip.Port {
	var fixed []object
	for _, ip := range fixedIPs {
		fixed = append(fixed, object{"ip_address": ip})
	}
	if fixed == nil {
		fixed = []object{{"subnet_id": private.SubnetIDs[0]}}
	}
	made := create[struct {
		ID       string
		FixedIPs []struct {
			IP       netip.Addr `json:"ip_address"`
			SubnetID string     `json:"subnet_id"`
		} `json:"fixed_ips"`
	}](p.member, p.url("ports"), "port", object{"network_id": private.ID, "device_id": server, "device_owner": "compute:nova", "fixed_ips": fixed})
	port := floatingip.Port{ID: made.ID, NetworkID: private.ID, Server: server}
	for _, fixed := range made.FixedIPs {
		port.FixedIPs, port.SubnetIDs = append(port.FixedIPs, fixed.IP), append(port.SubnetIDs, fixed.SubnetID)
	}
	return port
}

// DeletePort implements [Cloud].
func (p *Project) DeletePort(id string) {
	call(p.member, http.MethodDelete, p.url("ports/"+id), nil, nil)
}

// SetQuota implements [Cloud].
func (p *Project) SetQuota(limit int) {
	call(p.admin, http.MethodPut, p.url("quotas/"+p.ID), object{"quota": object{"floatingip": limit}}, nil)
}
