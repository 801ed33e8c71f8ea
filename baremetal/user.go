package baremetal

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
)

const (
	maxVlan     = 4094
	maxVlanName = 64
	// A tenant's selector runs over the whole inventory while all pools wait.
	maxTerms  = 64
	maxValues = 512
)

// A User is what a tenant may have, and has. The zero User may have nothing.
type User struct {
	Name     string
	MaxHosts int
	// Selector picks the hosts that the user may get; nil picks none.
	Selector labels.Selector
	// Leased counts the leases of all the user's pools, with those that are
	// being released. Quarantined counts the hosts that the user left in quarantine.
	Leased, Quarantined int

	vlans []vlanRange
}

type vlanRange struct{ from, to int }

// ParseUser reads a PoolUser's spec, and leaves the counts to the caller.
func ParseUser(user *v1alpha1.PoolUser) (User, error) {
	u := User{Name: user.Name, MaxHosts: int(user.Spec.MaxHosts), Selector: labels.Everything()}
	var err error
	if user.Spec.HostSelector != nil {
		if u.Selector, err = metav1.LabelSelectorAsSelector(user.Spec.HostSelector); err != nil {
			return User{}, fmt.Errorf("spec.hostSelector: %w", err)
		}
	}
	for i, entry := range user.Spec.AllowedVlans {
		first, last, isRange := strings.Cut(entry.String(), "-")
		if !isRange {
			last = first
		}
		from, fromOK := parseVlan(first)
		to, toOK := parseVlan(last)
		if !fromOK || !toOK || from > to {
			return User{}, fmt.Errorf("spec.allowedVlans[%d]: %q must be an id from 1 to %d, or a range such as 100-199", i, entry.String(), maxVlan)
		}
		u.vlans = append(u.vlans, vlanRange{from, to})
	}
	return u, nil
}

// Room returns how many more hosts the user may get. Quarantined hosts beyond
// MaxHosts count too: otherwise a tenant could empty the inventory by deleting
// each BareMetalHost that it is given.
func (u User) Room() int {
	return max(0, u.MaxHosts-u.Leased-max(0, u.Quarantined-u.MaxHosts))
}

// Vlans checks a pool's VLANs, and returns them as in a [NetworkAnnotation].
func (u User) Vlans(wanted map[string]intstr.IntOrString) (map[string]string, error) {
	vlans := make(map[string]string, len(wanted))
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		value := wanted[name]
		id, ok := parseVlan(value.String())
		switch {
		case name == "" || len(name) > maxVlanName:
			return nil, fmt.Errorf("spec.vlans: the name %.70q must have 1 to %d characters", name, maxVlanName)
		case !ok:
			return nil, fmt.Errorf("spec.vlans.%s: %.70q must be an id from 1 to %d", name, value.String(), maxVlan)
		case !slices.ContainsFunc(u.vlans, func(r vlanRange) bool { return r.from <= id && id <= r.to }):
			return nil, fmt.Errorf("spec.vlans.%s: VLAN %d is not among the allowedVlans of user %s", name, id, u.Name)
		}
		vlans[name] = strconv.Itoa(id)
	}
	return vlans, nil
}

func parseVlan(s string) (id int, ok bool) {
	id, err := strconv.Atoi(strings.TrimSpace(s))
	return id, err == nil && 1 <= id && id <= maxVlan
}

// ParseConstraints returns the selector for hosts that meet all of a pool's
// constraints. No constraints match every host, but a blank one is an error.
func ParseConstraints(constraints []Label) (labels.Selector, error) {
	var all []labels.Requirement
	var values int
	for i, c := range constraints {
		parsed, err := labels.ParseToRequirements(c.Label)
		if err == nil && len(parsed) == 0 {
			err = errors.New("it is blank")
		}
		if err != nil {
			return nil, fmt.Errorf("spec.constraints[%d]: %.200q must be a selector such as rack=a1, gpu or gen in (4,5): %w", i, c.Label, err)
		}
		for _, term := range parsed {
			values += len(term.ValuesUnsorted())
		}
		if all = append(all, parsed...); len(all) > maxTerms || values > maxValues {
			return nil, fmt.Errorf("spec.constraints may have %d terms and %d values in all", maxTerms, maxValues)
		}
	}
	return labels.NewSelector().Add(all...), nil
}
