package baremetalctrl

import (
	"cmp"
	"context"
	"crypto/subtle"
	"fmt"
	"maps"
	"slices"

	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/controllers"
)

// sync also finalizes: a deleted pool is one that wants nothing.
func (r *PooldefReconciler) sync(ctx context.Context, def *v1alpha1.Pooldef) controllers.Outcome {
	w := wish{pool: baremetal.Pool{Name: def.Name, Replicas: int(def.Spec.Replicas), Paused: def.Spec.Paused, Deleted: def.DeletionTimestamp != nil}}
	var fault *controllers.Outcome
	if !w.pool.Deleted {
		fault = r.authorize(ctx, def, &w)
	}
	ledger, usage := r.Broker.ledger, map[string]baremetal.Usage{}
	before := ledger.serversOf(def)
	for _, s := range before {
		var host metal3.BareMetalHost
		err := r.Get(ctx, client.ObjectKey{Namespace: def.Namespace, Name: s.name}, &host, client.UnsafeDisableDeepCopy)
		if client.IgnoreNotFound(err) != nil {
			return kubernetesError(err)
		} else if err == nil && host.UID == s.claim().HostUID {
			usage[s.name] = usageOf(&host)
		}
	}
	changes := ledger.decide(def, w, usage)

	servers := ledger.serversOf(def)
	state := r.survey(def, w, servers, usage)
	switch {
	case state.changing || len(changes.Grant)+len(changes.Release) > 0:
		return controllers.Pending()
	case !slices.EqualFunc(before, servers, func(a, b server) bool { return a.name == b.name && a.version == b.version }):
		return controllers.Pending().After(catchUp) // the plan and the survey differ
	}
	def.Status.Hosts, def.Status.Replicas, def.Status.ReadyReplicas = state.hosts, int32(len(state.hosts)), state.ready
	switch {
	case fault != nil:
		return *fault
	case changes.Reason != "":
		return watched(changes.Reason, "%s", changes.Message)
	case w.pool.Deleted && len(servers) > 0:
		return watched(string(v1alpha1.Releasing), "the pool is deleted once its hosts are released")
	case state.problem != nil:
		return watched(state.problem.Reason, "%s", state.problem.Message)
	case def.Spec.Paused && state.otherPause != nil:
		return controllers.Done("PausedByAnother", fmt.Sprintf("The pool is paused, but %v", state.otherPause))
	case def.Spec.Paused:
		return controllers.Done(baremetal.ReasonPaused, "The pool and its hosts are paused")
	}
	return controllers.Done("Leased", "The pool has all its hosts")
}

// authorize completes a wish so that the pool may grow, or says why it may not.
// Until the password is right, it tells nothing of the user's terms.
func (r *PooldefReconciler) authorize(ctx context.Context, def *v1alpha1.Pooldef, w *wish) (fault *controllers.Outcome) {
	selector, err := baremetal.ParseConstraints(def.Spec.Constraints)
	if err != nil {
		return new(controllers.Invalid("InvalidSpec", err))
	}
	var account v1alpha1.PoolUser
	switch err := r.Get(ctx, r.Broker.key(def.Spec.User), &account); {
	case apierrors.IsNotFound(err), err == nil && account.DeletionTimestamp != nil:
		return new(watched("UnknownUser", "spec.user: user %s does not exist, or is being deleted", def.Spec.User))
	case err != nil:
		return new(kubernetesError(err))
	case !controllerutil.ContainsFinalizer(&account, baremetal.Finalizer):
		return new(controllers.Pending())
	}
	if fault, err := r.Broker.checkPassword(ctx, def, &account); err != nil {
		return new(kubernetesError(err))
	} else if fault != nil {
		return fault
	}
	user, err := baremetal.ParseUser(&account)
	if err != nil {
		return userNotReady(def)
	}
	if w.vlans, err = user.Vlans(def.Spec.Vlans); err != nil {
		return new(controllers.Invalid("InvalidSpec", err))
	}
	w.pool.Selector, w.user, w.userUID = selector, user, account.UID
	return nil
}

// checkPassword returns a fault unless a pool has its user's password.
func (b *Broker) checkPassword(ctx context.Context, def *v1alpha1.Pooldef, account *v1alpha1.PoolUser) (fault *controllers.Outcome, err error) {
	given, err := b.secrets.get(ctx, client.ObjectKey{Namespace: def.Namespace, Name: def.Spec.CredentialsName})
	expected, theirErr := b.secrets.get(ctx, b.key(account.Spec.CredentialsName))
	switch {
	case err != nil || theirErr != nil:
		return nil, cmp.Or(err, theirErr)
	case given == nil || given.password == "":
		fault = new(watched("NoCredentials", "spec.credentialsName: Secret %s must exist, with a password", def.Spec.CredentialsName))
	case expected == nil || expected.password == "":
		fault = userNotReady(def)
	case subtle.ConstantTimeCompare([]byte(baremetal.HashPassword(given.password)), []byte(baremetal.HashPassword(expected.password))) != 1:
		fault = new(watched("WrongPassword", "Secret %s does not have the password of user %s", def.Spec.CredentialsName, def.Spec.User))
	}
	return fault, nil
}

func userNotReady(def *v1alpha1.Pooldef) *controllers.Outcome {
	return new(watched("UserNotReady", "user %s is not set up; ask the administrator", def.Spec.User))
}

// A poolState sums up the servers that a pool keeps.
type poolState struct {
	hosts []string
	ready int32
	// changing means that a watch will soon show more.
	changing   bool
	problem    *v1alpha1.Cause
	otherPause error
}

// survey also wakes the servers whose pause or VLANs are behind the pool's.
func (r *PooldefReconciler) survey(def *v1alpha1.Pooldef, w wish, servers []server, usage map[string]baremetal.Usage) (state poolState) {
	for _, s := range servers {
		if state.changing = state.changing || s.busy(); !s.kept() {
			continue
		}
		lease := s.claim()
		state.hosts, state.problem = append(state.hosts, s.name), cmp.Or(state.problem, lease.Problem)
		if lease.HostUID == "" {
			continue
		}
		behind, err := setPause(&metav1.ObjectMeta{Name: s.name, Annotations: maps.Clone(usage[s.name].Annotations)}, def)
		state.otherPause = cmp.Or(state.otherPause, err)
		if behind = behind || w.vlans != nil && !maps.Equal(w.vlans, lease.Vlans); behind {
			r.Broker.ledger.wakeServer(s.name)
		}
		if lease.Problem == nil {
			state.ready++
			state.changing = state.changing || behind
		}
	}
	return state
}
