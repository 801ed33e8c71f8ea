package baremetalctrl

import (
	"context"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/testkit"
)

// storedServer is an API server with one Baremetaldef.
type storedServer struct {
	client.Reader
	def *v1alpha1.Baremetaldef
}

func (s storedServer) Get(_ context.Context, _ client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
	s.def.DeepCopyInto(obj.(*v1alpha1.Baremetaldef))
	return nil
}

// The older version would have the machine reset under its next tenant.
func TestOnlyTheAPIServerCanTakeAServerBackToAnOlderVersion(t *testing.T) {
	version := func(version string, lease v1alpha1.Lease) *v1alpha1.Baremetaldef {
		return &v1alpha1.Baremetaldef{
			ObjectMeta: metav1.ObjectMeta{Namespace: "inventory", Name: "s1", ResourceVersion: version},
			Status:     v1alpha1.BaremetaldefStatus{Lease: &lease},
		}
	}
	released := version("5", v1alpha1.Lease{Loan: v1alpha1.Loan{ID: "first"}, Release: &v1alpha1.Release{Revoked: true}})
	lent := version("9", v1alpha1.Lease{Loan: v1alpha1.Loan{ID: "second"}})
	for name, stored := range map[string]*v1alpha1.Baremetaldef{"the cache is far behind": lent, "etcd was restored": released} {
		t.Run(name, func(t *testing.T) {
			b := &Broker{opts: Options{Namespace: "inventory"}, ledger: newLedger("inventory"), live: storedServer{def: stored}}
			b.ledger.observe(lent)
			b.ledger.servers["s1"].seen = time.Now().Add(-time.Hour)
			if b.ledger.observe(released) {
				t.Fatal("the ledger took the cache's word")
			}
			(&BaremetaldefReconciler{Broker: b}).sync(t.Context(), released.DeepCopy())
			known, _, _ := b.ledger.lookup("s1")
			testkit.Equal(t, stored.Status.Lease, known.lease)
		})
	}
}
