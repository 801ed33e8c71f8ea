package egress

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"go4.org/netipx"
)

// A Plugin is a cluster's network plugin, named as in OpenShift's Network.
type Plugin string

// The plugins that are served.
const (
	OpenShiftSDN  Plugin = "OpenShiftSDN"
	OVNKubernetes Plugin = "OVNKubernetes"
)

// ParsePlugin reads a plugin's name, in any letter case.
func ParsePlugin(name string) (Plugin, error) {
	for _, plugin := range []Plugin{OpenShiftSDN, OVNKubernetes} {
		if strings.EqualFold(strings.TrimSpace(name), string(plugin)) {
			return plugin, nil
		}
	}
	return "", fmt.Errorf("the network plugin %q is neither %s nor %s", name, OpenShiftSDN, OVNKubernetes)
}

// A Platform is what a cluster runs on.
type Platform struct {
	// Plugin is [OVNKubernetes] if empty.
	Plugin Plugin
	// Cloud is true on AWS and Azure. New addresses are then given out only
	// within [Planner.ObserveCloud].
	Cloud bool
}

// A Cloud knows the addresses of machines that the cluster does not know.
type Cloud interface {
	// InUse returns, in any order, the reserved and the used addresses of the
	// nodes' network. It may leave out those outside the survey's CIDRs. It
	// returns all of them or an error. That of a failed request wraps
	// [ErrUnauthorized], [ErrRefused] or [ErrUnavailable].
	InUse(ctx context.Context, survey Survey) ([]netip.Addr, error)
}

// A Survey is a question for a [Cloud].
type Survey struct {
	// ProviderIDs are those of some nodes, which lead to the network.
	ProviderIDs []string
	// CIDRs are those of all pools.
	CIDRs []netip.Prefix
}

// surveyedNodes is enough to find the network, and fits into one filter.
const surveyedNodes = 100

// CloudReserved returns the addresses that AWS and Azure keep back in a subnet:
// the first four and the last.
func CloudReserved(subnet netip.Prefix) []netip.Addr {
	addrs := []netip.Addr{netipx.PrefixLastIP(subnet)}
	for addr := subnet.Masked().Addr(); len(addrs) < 5 && subnet.Contains(addr); addr = addr.Next() {
		addrs = append(addrs, addr)
	}
	return addrs
}

// Survey returns what to ask the cloud now. With no CIDRs, there is no need to.
func (p *Planner) Survey() (s Survey) {
	defer p.settled()()
	for _, pool := range p.sortedPools() {
		if pool.serves() {
			s.CIDRs = append(s.CIDRs, pool.prefixes()...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.nodes)) {
		if n := p.nodes[name].object; n != nil && n.Spec.ProviderID != "" && len(s.ProviderIDs) < surveyedNodes {
			s.ProviderIDs = append(s.ProviderIDs, n.Spec.ProviderID)
		}
	}
	return s
}

// ObserveCloud takes the answer to a survey, and serves the namespaces that
// wait for it. After an error they wait on, and are told why.
func (p *Planner) ObserveCloud(s Survey, inUse []netip.Addr, err error) {
	defer p.settled()()
	p.surveyed, p.cloudErr = true, err
	if err == nil {
		p.tie(ofCloud, "", filter(inUse, within(s.CIDRs...)))
		p.fresh = s.CIDRs
	}
	maps.Copy(p.undecided, p.unsurveyed)
	clear(p.unsurveyed)
	p.allPoolsDue()
	p.settle()
	p.fresh = nil
}

// mayAllocate reports whether all that is in use within a pool is known.
func (p *Planner) mayAllocate(pool *pool) bool {
	return !p.platform.Cloud || !slices.ContainsFunc(pool.prefixes(), not(among(p.fresh)))
}

// askCloud makes a survey due. After a failure, retrying is the caller's job.
func (p *Planner) askCloud() {
	if p.cloudErr == nil {
		p.due[Task{Kind: CloudTask}] = true
	}
}
