package baremetalctrl

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
)

// A ledger is the broker's memory: the newest known state of every server, and
// the decisions that are not stored yet. It does no I/O, and wakes whoever a
// change concerns.
type ledger struct {
	namespace                         string
	serverQueue, poolQueue, userQueue waker

	mu      sync.Mutex
	servers map[string]*server
	twins   twins
	// free has the servers that may be lent, in name order.
	free  []baremetal.Host
	pools accounts[types.NamespacedName]
	users accounts[string]
	// quarantined counts by user.
	quarantined map[string]int
	// short has the pools that want more, and retired the users that are being deleted.
	short   map[types.NamespacedName]wish
	retired map[string]types.UID
}

func newLedger(namespace string) *ledger {
	return &ledger{
		namespace: namespace, servers: map[string]*server{}, twins: twins{}, quarantined: map[string]int{},
		pools: accounts[types.NamespacedName]{}, users: accounts[string]{},
		short: map[types.NamespacedName]wish{}, retired: map[string]types.UID{},
	}
}

// load enters servers so that, of twins with the same right, the older wins.
func (l *ledger) load(all []server) {
	slices.SortFunc(all, func(a, b server) int {
		return cmp.Or(a.created.Compare(b.created), strings.Compare(a.name, b.name))
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range all {
		l.set(s)
	}
}

// observe takes note of a server, and returns false if it knows a newer version.
func (l *ledger) observe(def *v1alpha1.Baremetaldef) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if old := l.servers[def.Name]; old != nil {
		if order, err := resourceversion.CompareResourceVersion(def.ResourceVersion, old.version); err == nil && order <= 0 {
			return order == 0
		}
	}
	l.enter(def)
	return true
}

// correct takes the API server's word, unless the ledger has left the version
// that it had before asking.
func (l *ledger) correct(def *v1alpha1.Baremetaldef, had string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s := l.servers[def.Name]; s != nil && s.version == had {
		l.enter(def)
	}
}

func (l *ledger) enter(def *v1alpha1.Baremetaldef) {
	old := l.servers[def.Name]
	if old != nil && (old.uid != def.UID || abandoned(def)) {
		l.remove(def.Name)
		old = nil
	}
	if abandoned(def) {
		return
	}
	next := digest(def)
	if old != nil {
		if old.offer != nil && next.open && old.offer.accepts(next.labels) {
			next.offer = old.offer
		}
		next.leaving = old.leaving && next.lease != nil && next.lease.ID == old.claim().ID && next.lease.Release == nil
	}
	l.set(next)
}

// forget drops a server that is gone, unless another has taken its name.
func (l *ledger) forget(name string, uid types.UID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s := l.servers[name]; s != nil && s.uid == uid {
		l.remove(name)
	}
}

func (l *ledger) remove(name string) {
	l.set(server{name: name})
	delete(l.servers, name)
}

// lookup returns a copy of a server, which is zero if it is unknown, and its rival.
func (l *ledger) lookup(name string) (s server, rival, field string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if known := l.servers[name]; known != nil {
		s = *known
		rival, field = l.twins.rival(known)
	}
	return s, rival, field
}

// owned returns what a server's status is to record of its identities.
func (l *ledger) owned(name string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s := l.servers[name]; s != nil {
		return l.twins.owned(s)
	}
	return nil
}

// set is the one place where a server changes.
func (l *ledger) set(next server) {
	s := l.servers[next.name]
	if s == nil {
		s = &server{name: next.name}
		l.servers[next.name] = s
	}
	old := *s
	l.count(&old, -1)
	for _, twin := range l.twins.replace(s, next) {
		l.relist(twin)
		l.wakeServer(twin.name)
	}
	l.count(s, +1)
	l.relist(s)

	if old.offer == s.offer && old.leaving == s.leaving && reflect.DeepEqual(old.lease, s.lease) && reflect.DeepEqual(old.quarantine, s.quarantine) {
		if old.ready && !s.ready { // someone may have wiped the status
			l.wakeServer(s.name)
		}
		return
	}
	l.wakeServer(s.name)
	for _, lease := range []*v1alpha1.Lease{old.claim(), s.claim()} {
		if lease != nil {
			l.wakeSettled(lease.Loan)
		}
	}
	if old.claim() != nil && s.claim() == nil {
		l.wakeShort(func(w wish) bool { return w.user.Name == old.claim().User })
	}
	if old.quarantine != nil && s.quarantine == nil {
		l.wakeShort(func(w wish) bool { return w.user.Name == old.quarantine.User })
	}
}

func (l *ledger) count(s *server, sign int) {
	if lease := s.claim(); lease != nil {
		l.pools.count(poolOf(lease.Loan), s, sign)
		l.users.count(lease.User, s, sign)
	}
	if s.quarantine != nil {
		l.quarantined[s.quarantine.User] += sign
	}
}

// relist keeps a server's place among the free ones right.
func (l *ledger) relist(s *server) {
	i, listed := slices.BinarySearchFunc(l.free, s.name, func(h baremetal.Host, name string) int { return strings.Compare(h.Name, name) })
	if rival, _ := l.twins.rival(s); !s.open || s.offer != nil || rival != "" {
		if listed {
			l.free = slices.Delete(l.free, i, i+1)
		}
		return
	}
	if !listed {
		l.free = slices.Insert(l.free, i, baremetal.Host{Name: s.name, Phase: v1alpha1.Free})
	}
	l.free[i].Labels = s.labels
	l.wakeShort(func(w wish) bool {
		return w.reason == baremetal.ReasonNoMatchingHost && w.pool.Accepts(s.labels, w.user)
	})
}
