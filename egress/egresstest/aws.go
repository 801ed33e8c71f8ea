package egresstest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/netclaim/netclaim/simtest"
)

const (
	awsKeyID = "AKIASIMULATED"
	awsVPC   = "vpc-1"
)

// NewAWS starts an EC2 with one VPC, in any region. It checks the key's ID but
// not the signature. EC2 reads with POST, so every request counts as a write.
// Close it when done.
func NewAWS() *Cloud {
	c := &Cloud{
		Secret:     map[string][]byte{"aws_access_key_id": []byte(awsKeyID), "aws_secret_access_key": []byte("simulated-aws-secret")},
		providerID: func(machine string) string { return "aws:///zone-a/" + machine },
	}
	simtest.Start(&c.Server, c.serve(c.ec2), simtest.Options{})
	return c
}

func (c *Cloud) ec2(w http.ResponseWriter, r *http.Request, fault refusal) {
	refuse := func(status int, code string) {
		w.WriteHeader(status)
		fmt.Fprintf(w, `<Response><Errors><Error><Code>%s</Code><Message>Request %d failed</Message></Error></Errors><RequestID>%[2]d</RequestID></Response>`, code, c.Requests())
	}
	action := r.FormValue("Action")
	set, items, known := c.describe(action, r)
	switch {
	case !strings.Contains(r.Header.Get("Authorization"), "Credential="+awsKeyID+"/"):
		refuse(http.StatusUnauthorized, "AuthFailure")
	case fault == throttled:
		refuse(http.StatusServiceUnavailable, "RequestLimitExceeded")
	case fault == forbidden || !known:
		refuse(http.StatusForbidden, "UnauthorizedOperation")
	default:
		items, next := page(items, r.FormValue("NextToken"))
		if next != "" {
			next = element("nextToken", next)
		}
		fmt.Fprint(w, element(action+"Response", element(set, items...), next))
	}
}

// describe knows one filter for each action.
func (c *Cloud) describe(action string, r *http.Request) (set string, items []string, known bool) {
	passes := func(filter, value string) bool {
		var values []string
		for i := 1; r.Form.Has(fmt.Sprint("Filter.1.Value.", i)); i++ {
			values = append(values, r.FormValue(fmt.Sprint("Filter.1.Value.", i)))
		}
		return !r.Form.Has("Filter.1.Name") || r.FormValue("Filter.1.Name") == filter && slices.Contains(values, value)
	}
	switch action {
	case "DescribeInstances":
		for _, n := range c.nics {
			if passes("instance-id", n.machine) {
				items = append(items, item(element("instancesSet", item(element("instanceId", n.machine), element("vpcId", awsVPC)))))
			}
		}
		return "reservationSet", items, true
	case "DescribeSubnets":
		for i, prefixes := range c.subnets {
			var ipv6 []string
			for _, prefix := range prefixes[1:] {
				ipv6 = append(ipv6, item(element("ipv6CidrBlock", prefix.String())))
			}
			if passes("vpc-id", awsVPC) {
				items = append(items, item(element("subnetId", fmt.Sprint("subnet-", i)), element("cidrBlock", prefixes[0].String()),
					element("ipv6CidrBlockAssociationSet", ipv6...)))
			}
		}
		return "subnetSet", items, true
	case "DescribeNetworkInterfaces":
		for _, n := range c.nics {
			if passes("subnet-id", fmt.Sprint("subnet-", n.subnet)) {
				items = append(items, n.xml())
			}
		}
		return "networkInterfaceSet", items, true
	}
	return "", nil, false
}

func (n nic) xml() string {
	var ipv4, ipv6 []string
	for _, addr := range n.addrs {
		if addr.Is4() {
			ipv4 = append(ipv4, item(element("privateIpAddress", addr.String())))
		} else {
			ipv6 = append(ipv6, item(element("ipv6Address", addr.String())))
		}
	}
	return item(element("privateIpAddressesSet", ipv4...), element("ipv6AddressesSet", ipv6...))
}

func element(name string, content ...string) string {
	return "<" + name + ">" + strings.Join(content, "") + "</" + name + ">"
}

func item(content ...string) string { return element("item", content...) }
