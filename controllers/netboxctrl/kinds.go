package netboxctrl

import (
	"cmp"
	"net/netip"
	"strconv"
	"strings"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
)

// An object is a resource of any of the six kinds.
type object interface {
	conditions.ObjectWithConditions
	Details() *v1.Details
}

// A family has all that differs between the three pairs of a claim C and its
// child R. The words are netbox-operator's, which users' tools wait for.
type family[C, R object] struct {
	kind netbox.Kind
	// childKind is R's kind, and with "Claim" appended C's.
	childKind                 string
	finalizer, claimFinalizer string
	managedFields             string

	// Reasons of R's Ready condition, and of its event for a long description.
	reserved, notReserved, notDeleted, truncated string
	// The type and reasons of C's condition that says whether it has a child.
	assigned, created, notCreated string
	// Reasons of C's Ready condition.
	ready, notReady string

	value  func(R) (text, site string)
	status func(R) *v1.ObjectStatus
	// wish returns the fields of a claim that are particular to its kind.
	wish func(C) netbox.Claim
	// child returns a new child with its value.
	child func(netbox.Value) R
	// align, if set, copies what else the child takes from its claim.
	align func(C, R)
	// observe, if set, notes on a claim what its child tells before it is Ready.
	observe func(C, R)
	// publish writes the child's value into the claim's status, and returns
	// the value that was there.
	publish func(C, netbox.Value) (previous string)
}

var addresses = family[*v1.IpAddressClaim, *v1.IpAddress]{
	kind: netbox.Address, childKind: "IpAddress",
	finalizer: netbox.IpAddressFinalizerName, claimFinalizer: netbox.AllocationFinalizerName,
	managedFields: netbox.IPManagedCustomFieldsAnnotationName,

	reserved: "IpReservedInNetbox", notReserved: "FailedToReserveIpInNetbox",
	notDeleted: "FailedToDeleteIpInNetbox", truncated: "IpDescriptionTruncated",
	assigned: "IPAssigned", created: "IPAddressCRCreated", notCreated: "IPAddressCRNotCreated",
	ready: "IPAddressResourceReady", notReady: "IPAddressResourceNotReady",

	value:  func(r *v1.IpAddress) (string, string) { return r.Spec.IpAddress, "" },
	status: func(r *v1.IpAddress) *v1.ObjectStatus { return &r.Status },
	wish:   func(c *v1.IpAddressClaim) netbox.Claim { return netbox.Claim{Parent: c.Spec.ParentPrefix} },
	child: func(v netbox.Value) *v1.IpAddress {
		return &v1.IpAddress{Spec: v1.IpAddressSpec{IpAddress: v.String()}}
	},
	publish: func(c *v1.IpAddressClaim, v netbox.Value) string {
		s, previous := &c.Status, c.Status.IpAddress
		s.IpAddress, s.IpAddressDotDecimal, s.IpAddressName = v.String(), v.Addr().String(), c.Name
		return previous
	},
}

const (
	parentSelected = "ParentPrefixSelected"
	unknownParent  = "Prefix restored from hash, cannot infer the parent prefix"
)

var prefixes = family[*v1.PrefixClaim, *v1.Prefix]{
	kind: netbox.Prefix, childKind: "Prefix",
	finalizer: netbox.PrefixFinalizerName, claimFinalizer: netbox.AllocationFinalizerName,
	managedFields: netbox.PXManagedCustomFieldsAnnotationName,

	reserved: "PrefixReservedInNetbox", notReserved: "FailedToReservePrefixInNetbox",
	notDeleted: "FailedToDeletePrefixInNetbox", truncated: "PrefixDescriptionTruncated",
	assigned: "PrefixAssigned", created: "PrefixCRCreated", notCreated: "PrefixCRNotCreated",
	ready: "PrefixClaimResourceReady", notReady: "PrefixClaimResourceNotReady",

	value:  func(r *v1.Prefix) (string, string) { return r.Spec.Prefix, r.Spec.Site },
	status: func(r *v1.Prefix) *v1.ObjectStatus { return &r.Status },
	wish: func(c *v1.PrefixClaim) netbox.Claim {
		length, _ := strconv.Atoi(strings.TrimPrefix(c.Spec.PrefixLength, "/")) // the schema checks it, and 0 is refused
		return netbox.Claim{
			Parent: c.Spec.ParentPrefix, Selector: c.Spec.ParentPrefixSelector, Length: length,
			Metadata: netbox.Metadata{Site: c.Spec.Site},
		}
	},
	child: func(v netbox.Value) *v1.Prefix { return &v1.Prefix{Spec: v1.PrefixSpec{Prefix: v.String()}} },
	align: func(c *v1.PrefixClaim, r *v1.Prefix) {
		r.Spec.Site = cmp.Or(c.Spec.Site, r.Spec.Site)
		if parent, err := netip.ParsePrefix(parentOf(c, r)); err == nil {
			annotate(r, netbox.ParentAnnotationName, parent.Masked().String())
		}
	},
	observe: func(c *v1.PrefixClaim, r *v1.Prefix) {
		c.Status.SelectedParentPrefix = parentOf(c, r)
		affirm(c, parentSelected, parentSelected, "The parent prefix is in status.parentPrefix")
	},
	publish: func(c *v1.PrefixClaim, v netbox.Value) string {
		previous := c.Status.Prefix
		c.Status.Prefix, c.Status.PrefixName = v.String(), c.Name
		return previous
	},
}

func parentOf(c *v1.PrefixClaim, r *v1.Prefix) string {
	return cmp.Or(c.Spec.ParentPrefix, r.Annotations[netbox.ParentAnnotationName], c.Status.SelectedParentPrefix, unknownParent)
}

var ranges = family[*v1.IpRangeClaim, *v1.IpRange]{
	kind: netbox.Range, childKind: "IpRange",
	finalizer: netbox.IpRangeFinalizerName, claimFinalizer: netbox.IpRangeClaimFinalizerName,
	managedFields: netbox.IPRManagedCustomFieldsAnnotationName,

	reserved: "IPRangeReservedInNetbox", notReserved: "FailedToReserveIPRangeInNetbox",
	notDeleted: "FailedToDeleteIPRangeInNetbox", truncated: "IpRangeDescriptionTruncated",
	assigned: "IPRangeAssigned", created: "IPRangeCRCreated", notCreated: "IPRangeCRNotCreated",
	ready: "IPRangeResourceReady", notReady: "IPRangeResourceNotReady",

	value:  func(r *v1.IpRange) (string, string) { return r.Spec.StartAddress + "-" + r.Spec.EndAddress, "" },
	status: func(r *v1.IpRange) *v1.ObjectStatus { return &r.Status },
	wish: func(c *v1.IpRangeClaim) netbox.Claim {
		return netbox.Claim{Parent: c.Spec.ParentPrefix, Size: c.Spec.Size}
	},
	child: func(v netbox.Value) *v1.IpRange {
		return &v1.IpRange{Spec: v1.IpRangeSpec{StartAddress: v.CIDR.String(), EndAddress: v.End.String()}}
	},
	publish: func(c *v1.IpRangeClaim, v netbox.Value) string {
		s, previous := &c.Status, c.Status.IpRange
		s.StartAddress, s.StartAddressDotDecimal = v.CIDR.String(), v.Addr().String()
		s.EndAddress, s.EndAddressDotDecimal = v.End.String(), v.End.Addr().String()
		s.IpRange, s.IpRangeDotDecimal, s.IpRangeName = v.String(), v.Span().String(), c.Name
		s.IpAddresses, s.IpAddressesDotDecimal = nil, nil
		for addr := range v.Addrs() {
			s.IpAddresses = append(s.IpAddresses, netip.PrefixFrom(addr, addr.BitLen()).String())
			s.IpAddressesDotDecimal = append(s.IpAddressesDotDecimal, addr.String())
		}
		return previous
	},
}
