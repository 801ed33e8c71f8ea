package baremetalctrl

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/conditions"
)

// A server is what the ledger knows of a Baremetaldef. What it points to is
// never changed.
type server struct {
	name, version string
	uid           types.UID
	created, seen time.Time
	labels        labels.Set
	identities    [2]identity
	// recorded are the identities in its status.
	recorded []string
	// ready is its condition. open means that, twins aside, it may be lent.
	ready, open bool
	lease       *v1alpha1.Lease
	quarantine  *v1alpha1.Quarantine

	// offer and leaving are a pool's decisions that are not stored yet.
	offer   *offer
	leaving bool
}

// An offer stands until a version of the server shows it stored, or shows that
// it never can be. So a write whose reply is lost keeps counting.
type offer struct {
	lease   *v1alpha1.Lease
	accepts func(labels.Set) bool
}

func digest(def *v1alpha1.Baremetaldef) server {
	s := server{
		name: def.Name, version: def.ResourceVersion, uid: def.UID, created: def.CreationTimestamp.Time, seen: time.Now(),
		labels: maps.Clone(def.Labels), ready: conditions.IsReady(def), recorded: slices.Clone(def.Status.Identities),
		lease: def.Status.Lease.DeepCopy(), quarantine: baremetal.QuarantineOf(def).DeepCopy(),
	}
	s.open = s.ready && !s.taken() && !def.Spec.Unschedulable && def.DeletionTimestamp == nil
	// Its reconciler checks the rest, and reports the errors.
	parsed, _ := baremetal.ParseServer(&v1alpha1.Baremetaldef{Spec: v1alpha1.BaremetaldefSpec{
		BMC: v1alpha1.BMC{Address: def.Spec.BMC.Address}, BootMACAddress: def.Spec.BootMACAddress,
	}})
	if a := parsed.Address; a.Host != "" {
		s.identities[0] = identity{addressField, a.Host + a.System}
	}
	if parsed.MAC != "" {
		s.identities[1] = identity{macField, parsed.MAC}
	}
	return s
}

// claim returns the lease that counts, stored or not.
func (s *server) claim() *v1alpha1.Lease {
	if s.offer != nil {
		return s.offer.lease
	}
	return s.lease
}

// taken means that a tenant may be, or may have been, on the machine.
func (s *server) taken() bool { return s.claim() != nil || s.quarantine != nil }

// busy means that its reconciler is about to change what its pool reports.
func (s *server) busy() bool {
	l := s.claim()
	return s.leaving || l != nil && l.Release == nil && l.HostUID == "" && l.Problem == nil
}

// kept means that it counts toward its pool's size.
func (s *server) kept() bool { return s.claim().Release == nil && !s.leaving }

func poolOf(loan v1alpha1.Loan) types.NamespacedName {
	return types.NamespacedName{Namespace: loan.Pool.Namespace, Name: loan.Pool.Name}
}
