package baremetalctrl

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/controllers"
)

// A turn is one reconcile of a server. Each step that must be stored before the
// next is taken ends the turn, and the ledger then starts another.
type turn struct {
	client.Client
	broker *Broker
	def    *v1alpha1.Baremetaldef
	server baremetal.Server
	// bmc is zero if it must not, or cannot, be used.
	bmc baremetal.BMC
	// fault is why the server is not fit to be lent. It is set if bmc is zero.
	fault *controllers.Outcome
}

func (r *BaremetaldefReconciler) sync(ctx context.Context, def *v1alpha1.Baremetaldef) controllers.Outcome {
	switch {
	case r.Broker.foreign(def):
		return outside
	case !r.Broker.ledger.observe(def):
		return r.Broker.behind(ctx, def.Name)
	}
	t := &turn{Client: r.writes, broker: r.Broker, def: def}
	if err := t.inspect(ctx); err != nil {
		return kubernetesError(err)
	}
	t.broker.admit(def.Name, def.Status.Lease, t.bmc)
	def.Status.Quarantine, def.Status.Identities = baremetal.QuarantineOf(def), r.Broker.ledger.owned(def.Name)
	defer func() { def.Status.Phase = baremetal.PhaseOf(def) }()
	switch baremetal.PhaseOf(def) {
	case v1alpha1.Leased:
		return t.leased(ctx)
	case v1alpha1.Releasing:
		return t.releasing(ctx)
	case v1alpha1.Quarantined:
		return t.quarantined(ctx)
	}
	return t.free()
}

// inspect fills in the server, the BMC and the fault.
func (t *turn) inspect(ctx context.Context) error {
	spec := t.def.Spec.BMC
	secret, err := t.broker.secrets.get(ctx, t.broker.key(spec.CredentialsName))
	if err != nil {
		return err
	}
	hasCredentials := secret != nil && secret.username != "" && secret.password != ""
	_, rival, shared := t.broker.ledger.lookup(t.def.Name)
	switch t.server, err = baremetal.ParseServer(t.def); {
	case errors.Is(err, baremetal.ErrUnsupportedBMC):
		t.fault = new(controllers.Invalid("UnsupportedBMC", err))
	case err != nil:
		t.fault = new(controllers.Invalid("InvalidSpec", err))
	case rival != "":
		t.fault = new(watched(duplicate, "%s is the same as that of Baremetaldef %s", shared, rival))
	case !hasCredentials:
		t.fault = new(watched("NoCredentials", "spec.bmc.credentialsName: Secret %s must exist, with a username and a password", spec.CredentialsName))
	}
	if hasCredentials && t.server.Address.Host != "" && shared != addressField {
		t.bmc = baremetal.BMC{
			Address: t.server.Address, Username: secret.username, Password: secret.password,
			CABundle: t.broker.share(spec.CABundle), DisableCertificateVerification: spec.DisableCertificateVerification,
		}
	}
	return nil
}

// free stores the lease that a pool has decided on, if there is one.
func (t *turn) free() controllers.Outcome {
	switch known, _, _ := t.broker.ledger.lookup(t.def.Name); {
	case t.fault != nil:
		return *t.fault
	case known.offer != nil && known.version == t.def.ResourceVersion:
		t.def.Status.Lease = known.offer.lease.DeepCopy()
		return controllers.Pending()
	case known.offer != nil:
		return controllers.Pending().After(catchUp)
	case t.def.Spec.Unschedulable:
		return controllers.Done("Unschedulable", "The server is not lent while spec.unschedulable is set")
	}
	return controllers.Done(string(v1alpha1.Free), "The server can be lent")
}
