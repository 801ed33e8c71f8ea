package baremetalctrl

import (
	"crypto/rand"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
)

// An account has the servers that one pool or user has a claim on.
type account struct {
	names map[string]struct{}
	busy  int
}

type accounts[K comparable] map[K]account

func (as accounts[K]) count(key K, s *server, sign int) {
	a := as[key]
	if s.busy() {
		a.busy += sign
	}
	if a.names == nil {
		a.names = map[string]struct{}{}
	}
	if as[key] = a; sign > 0 {
		a.names[s.name] = struct{}{}
	} else if delete(a.names, s.name); len(a.names) == 0 {
		delete(as, key)
	}
}

// A wish is a pool's request, checked. With a zero user it cannot grow.
type wish struct {
	pool    baremetal.Pool
	user    baremetal.User
	userUID types.UID
	// vlans is nil unless they are allowed.
	vlans map[string]string
	// reason is why it was not granted in full.
	reason string
}

// decide plans for a pool and books the result in one step, which is what
// keeps a server from two pools and a user within its quota.
func (l *ledger) decide(def *v1alpha1.Pooldef, w wish, usage map[string]baremetal.Usage) baremetal.Changes {
	l.mu.Lock()
	defer l.mu.Unlock()
	key, pool := client.ObjectKeyFromObject(def), w.pool
	for name := range l.pools[key].names {
		switch s := l.servers[name]; {
		case s.claim().User != def.Spec.User: // it is an earlier pool's of this name
			l.wakeServer(name)
		case s.kept():
			pool.Held = append(pool.Held, baremetal.Held{Name: name, Since: s.claim().Since.Time, Usage: usage[name]})
		}
	}
	if l.retired[w.user.Name] == w.userUID {
		w.user.MaxHosts = 0
	}
	w.user.Leased, w.user.Quarantined = len(l.users[w.user.Name].names), l.quarantined[w.user.Name]
	changes := baremetal.Plan(pool, l.free, w.user)

	if delete(l.short, key); changes.Reason == baremetal.ReasonNoMatchingHost || changes.Reason == baremetal.ReasonQuotaExceeded {
		w.reason = changes.Reason
		l.short[key] = w
	}
	now, accepts := metav1.NowMicro(), func(host labels.Set) bool { return w.pool.Accepts(host, w.user) }
	for _, name := range changes.Grant {
		next := *l.servers[name]
		next.offer = &offer{accepts: accepts, lease: &v1alpha1.Lease{Since: now, ServerUID: next.uid, Vlans: w.vlans, Loan: v1alpha1.Loan{
			ID: strings.ToLower(rand.Text()), User: def.Spec.User,
			Pool: v1alpha1.PoolReference{Namespace: def.Namespace, Name: def.Name, UID: def.UID},
		}}}
		l.set(next)
	}
	for _, name := range changes.Release {
		if next := *l.servers[name]; next.offer == nil { // else once it is stored
			next.leaving = true
			l.set(next)
		}
	}
	return changes
}

// stay takes back the decision to release a server.
func (l *ledger) stay(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s := l.servers[name]; s != nil {
		next := *s
		next.leaving = false
		l.set(next)
	}
}

// serversOf returns copies of a pool's servers, in name order.
func (l *ledger) serversOf(def *v1alpha1.Pooldef) (servers []server) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(l.pools[client.ObjectKeyFromObject(def)].names)) {
		if s := l.servers[name]; s.claim().User == def.Spec.User {
			servers = append(servers, *s)
		}
	}
	return servers
}

// poolGone has the servers of a pool that lost its finalizer notice that.
func (l *ledger) poolGone(key types.NamespacedName) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.short, key)
	for name := range l.pools[key].names {
		l.wakeServer(name)
	}
}

// leasesOf counts a user's leases. If the user is being deleted, it gets no more.
func (l *ledger) leasesOf(user *v1alpha1.PoolUser) (n int, settled bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if user.DeletionTimestamp != nil {
		l.retired[user.Name] = user.UID
	}
	return len(l.users[user.Name].names), l.users[user.Name].busy == 0
}

func (l *ledger) wakeServer(name string) {
	l.serverQueue.wake(types.NamespacedName{Namespace: l.namespace, Name: name})
}

// wakeSettled wakes a loan's pool and user once none of their servers is busy,
// so that a batch of grants costs each of them one status.
func (l *ledger) wakeSettled(loan v1alpha1.Loan) {
	if l.pools[poolOf(loan)].busy == 0 {
		l.poolQueue.wake(poolOf(loan))
	}
	if l.users[loan.User].busy == 0 {
		l.userQueue.wake(types.NamespacedName{Namespace: l.namespace, Name: loan.User})
	}
}

func (l *ledger) wakeShort(served func(wish) bool) {
	for key, w := range l.short {
		if served(w) {
			delete(l.short, key)
			l.poolQueue.wake(key)
		}
	}
}

// loanIn returns the loan, running or in quarantine, that put a server into a namespace.
func (l *ledger) loanIn(namespace, name string) (loan v1alpha1.Loan, ok bool) {
	switch s, _, _ := l.lookup(name); {
	case s.claim() != nil:
		loan = s.claim().Loan
	case s.quarantine != nil:
		loan = s.quarantine.Loan
	}
	return loan, loan.Pool.Namespace == namespace
}

// settled is false if the ledger will wake a pool anyway.
func (l *ledger) settled(pool types.NamespacedName) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pools[pool].busy == 0
}
