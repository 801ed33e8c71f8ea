package baremetalctrl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/controllers"
)

var errNameConflict = errors.New("exists and is not from this lease; delete it, and the broker makes its own")

// leased keeps a lease's Secret and BareMetalHost, or begins its release.
func (t *turn) leased(ctx context.Context) controllers.Outcome {
	lease := t.def.Status.Lease
	host, other, err := t.findHost(ctx, t.Client, lease.Loan)
	if err == nil && t.awaitsCache(ctx, host) {
		return controllers.Pending().After(resync)
	}
	if err == nil && host == nil && lease.HostUID != "" {
		host, other, err = t.findHost(ctx, t.broker.live, lease.Loan)
	}
	pool, poolErr := t.findPool(ctx, t.Client)
	if poolErr == nil && pool == nil {
		pool, poolErr = t.findPool(ctx, t.broker.live)
	}
	if err := cmp.Or(err, poolErr); err != nil {
		return kubernetesError(err)
	}
	record(lease, host)
	if t.restoring(pool, host) {
		lease.Problem = &v1alpha1.Cause{Reason: "Restoring", Message: "host " + t.def.Name + " waits for its pool and BareMetalHost to be restored"}
		return controllers.Waiting(lease.Problem.Reason, lease.Problem.Message).After(resync)
	}
	lease.ServerUID = t.def.UID
	if lease.HostUID != "" && (host == nil || host.DeletionTimestamp != nil) {
		lease.Release = &v1alpha1.Release{}
		return controllers.Pending()
	}
	switch known, _, _ := t.broker.ledger.lookup(t.def.Name); {
	case (known.leaving || pool == nil) && usageOf(host).Idle():
		lease.Release = &v1alpha1.Release{Orderly: true}
		return controllers.Pending()
	case known.leaving:
		t.broker.ledger.stay(t.def.Name)
	}
	if other {
		err = fmt.Errorf("BareMetalHost %s %w", t.def.Name, errNameConflict)
	} else {
		err = t.deliver(ctx, pool, host)
	}
	return t.conclude(pool, err)
}

// restoring tells a restore from backup that is under way from a deletion, which
// would have the machine powered off.
func (t *turn) restoring(pool *v1alpha1.Pooldef, host *metal3.BareMetalHost) bool {
	lease := t.def.Status.Lease
	return lease.ServerUID != t.def.UID && lease.HostUID != "" && (pool == nil || host == nil) &&
		time.Since(t.def.CreationTimestamp.Time) < t.broker.opts.ReleaseDeadline
}

// awaitsCache spares two reads of what we have just made, and a watch is about to show.
func (t *turn) awaitsCache(ctx context.Context, cached *metal3.BareMetalHost) bool {
	at, ok := t.broker.delivered.Load(t.def.Name)
	if ok && time.Since(at.(time.Time)) < resync && (cached == nil || t.broker.secrets.version(ctx, t.secretKey(t.def.Status.Lease.Loan)) == "") {
		return true
	}
	t.broker.delivered.Delete(t.def.Name)
	return false
}

// findPool returns nil if the lease's pool is gone. One of the same name and
// user, as after a restore, keeps the hosts that are in its namespace already.
func (t *turn) findPool(ctx context.Context, from client.Reader) (*v1alpha1.Pooldef, error) {
	lease, pool := t.def.Status.Lease, &v1alpha1.Pooldef{}
	err := from.Get(ctx, poolOf(lease.Loan), pool, client.UnsafeDisableDeepCopy)
	if err != nil || pool.Spec.User != lease.User || pool.UID != lease.Pool.UID && lease.HostUID == "" {
		return nil, client.IgnoreNotFound(err)
	}
	return pool, nil
}

// deliver makes or mends what the tenant gets. The pool and host may be nil.
func (t *turn) deliver(ctx context.Context, pool *v1alpha1.Pooldef, host *metal3.BareMetalHost) error {
	lease := t.def.Status.Lease
	if err := t.followVlans(ctx, pool); err != nil {
		return err
	}
	if host != nil {
		if _, err := controllers.Patch(ctx, t.Client, host, func() { t.dress(host, pool) }); err != nil {
			return err
		}
		return t.keepSecret(ctx)
	}
	if t.fault != nil {
		return nil
	}
	if err := t.keepSecret(ctx); err != nil {
		return err
	}
	host = t.newHost()
	t.dress(host, pool)
	if err := t.Create(ctx, host); err != nil {
		return err
	}
	lease.HostUID = host.UID
	t.broker.delivered.Store(t.def.Name, time.Now())
	return nil
}

// followVlans gives the lease its pool's VLANs. What is not allowed changes
// nothing, and the pool reports it.
func (t *turn) followVlans(ctx context.Context, pool *v1alpha1.Pooldef) error {
	lease := t.def.Status.Lease
	if pool == nil || len(pool.Spec.Vlans)+len(lease.Vlans) == 0 {
		return nil
	}
	var account v1alpha1.PoolUser
	if err := t.Get(ctx, t.broker.key(lease.User), &account); err != nil {
		return client.IgnoreNotFound(err)
	}
	user, _ := baremetal.ParseUser(&account)
	if vlans, err := user.Vlans(pool.Spec.Vlans); err == nil && !maps.Equal(vlans, lease.Vlans) {
		fault, err := t.broker.checkPassword(ctx, pool, &account)
		if fault != nil || err != nil {
			return err
		}
		lease.Vlans = vlans
	}
	return nil
}

// conclude gives the administrator an outcome, and the tenant a problem that
// says nothing of the BMC.
func (t *turn) conclude(pool *v1alpha1.Pooldef, err error) controllers.Outcome {
	lease := t.def.Status.Lease
	switch {
	case errors.Is(err, errNameConflict):
		lease.Problem = &v1alpha1.Cause{Reason: "NameConflict", Message: err.Error()}
		return watched("NameConflict", "in namespace %s, %v", lease.Pool.Namespace, err)
	case apierrors.IsAlreadyExists(err), apierrors.IsConflict(err):
		return controllers.Pending().After(catchUp) // the cache is behind
	case err != nil:
		// A webhook's refusal may have no reason. Other errors quote the API server's address.
		if _, refusal := errors.AsType[*apierrors.StatusError](err); refusal {
			lease.Problem = &v1alpha1.Cause{Reason: "NotDelivered", Message: fmt.Sprintf("host %s: %.500s", t.def.Name, err)}
		}
		return controllers.Failed("NotDelivered", err)
	case t.fault != nil:
		lease.Problem = &v1alpha1.Cause{Reason: "HostUnavailable", Message: "host " + t.def.Name + " needs the administrator"}
		return *t.fault
	}
	lease.Problem = nil
	if stored, ok := t.broker.bmcErrors.Load(t.def.Name); ok {
		if err := stored.(error); !errors.Is(err, baremetal.ErrUnauthorized) {
			return watched("BMCError", "%v; check spec.bmc", err)
		}
		return watched("BMCUnauthorized", "%v in Secret %s", stored, t.def.Spec.BMC.CredentialsName)
	}
	if pool == nil {
		return watched("PoolGone", "pool %s is gone; the server is released once its BareMetalHost is idle", poolOf(lease.Loan))
	}
	return controllers.Done(string(v1alpha1.Leased), fmt.Sprintf("The server is lent to pool %s of user %s", poolOf(lease.Loan), lease.User))
}
