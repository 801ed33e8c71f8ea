package clusterapi

import (
	"maps"
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/netclaim/netclaim/ipam"
)

// The roles in which a name holds an address.
const (
	recorded = iota // a claim
	stored          // an IPAddress
	reserved        // a pool, for its gateway and fixed addresses
)

type holder struct {
	name Name
	role int
}

// A network is one address space. An address has several holders as a rule, a
// claim and its IPAddress, and is free when the last has let go.
type network struct {
	ledger ipam.Ledger[holder]
	// behind has those that hold an address beside its owner in the ledger.
	behind map[netip.Addr][]holder
}

func (n *network) hold(h holder, addr netip.Addr) {
	if n.ledger.Hold(h, addr) != nil {
		n.behind[addr] = append(n.behind[addr], h)
	}
}

func (n *network) release(h holder, addr netip.Addr) {
	rest := slices.DeleteFunc(n.behind[addr], func(other holder) bool { return other == h })
	if n.ledger.ReleaseAddr(h, addr) == nil && len(rest) > 0 {
		n.hold(rest[0], addr)
		rest = rest[1:]
	}
	if n.behind[addr] = rest; len(rest) == 0 {
		delete(n.behind, addr)
	}
}

func (n *network) holders(addr netip.Addr) []holder {
	if owner, held := n.ledger.Holder(addr); held {
		return append([]holder{owner}, n.behind[addr]...)
	}
	return nil
}

// An account is what has been taken from one pool, which need not exist.
type account struct {
	pool          *Pool
	holders       map[holder]bool
	used, cooling int
	strays        map[Name]netip.Addr
}

// network returns that of the account's pool or, without one, the named one.
func (b *Book) network(a *account, name string) *network {
	switch {
	case a == nil || a.pool == nil:
		name = plain(name)
	case a.pool.NetBox != nil:
		name = a.pool.Key.String() // NetBox tells its holders apart; capitals keep this from any other
	default:
		name = a.pool.Network
	}
	if b.networks[name] == nil {
		b.networks[name] = &network{behind: map[netip.Addr][]holder{}}
	}
	return b.networks[name]
}

// edit calls change with a pool's account, which exists only while it is needed.
func (b *Book) edit(key PoolKey, change func(*account)) {
	if b.accounts == nil {
		b.networks, b.accounts = map[string]*network{}, map[PoolKey]*account{}
		b.holdings, b.unseen = map[holder]Holding{}, map[Name]types.UID{}
	}
	a := b.accounts[key]
	if a == nil {
		a = &account{holders: map[holder]bool{}, strays: map[Name]netip.Addr{}}
		b.accounts[key] = a
	}
	if change(a); a.pool == nil && len(a.holders) == 0 {
		delete(b.accounts, key)
	}
}

// set replaces what h holds.
func (b *Book) set(h holder, now Holding) {
	if was, ok := b.holdings[h]; ok {
		b.edit(was.Pool, func(a *account) { b.leave(a, h) })
		delete(b.holdings, h)
	}
	if now.Addr.IsValid() {
		b.edit(now.Pool, func(a *account) {
			b.holdings[h] = now
			b.enter(a, h)
		})
	}
}

func (b *Book) enter(a *account, h holder) {
	a.holders[h] = true
	b.network(a, b.holdings[h].Network).hold(h, b.holdings[h].Addr)
	a.count(h, b.holdings[h], 1)
}

func (b *Book) leave(a *account, h holder) {
	delete(a.holders, h)
	b.network(a, b.holdings[h].Network).release(h, b.holdings[h].Addr)
	a.count(h, b.holdings[h], -1)
}

func (a *account) count(h holder, at Holding, delta int) {
	switch {
	case h.role != stored || a.pool == nil:
	case a.pool.Contains(at.Addr):
		if a.used += delta; at.Cooling {
			a.cooling += delta
		}
	case delta > 0:
		a.strays[h.name] = at.Addr
	default:
		delete(a.strays, h.name)
	}
}

// configure takes all that belongs to a pool out of its network, and puts it
// back under the new spec, if there is one.
func (b *Book) configure(key PoolKey, p *Pool) {
	b.edit(key, func(a *account) {
		holders, self := slices.Collect(maps.Keys(a.holders)), holder{Name(key), reserved}
		for _, h := range holders {
			b.leave(a, h)
		}
		n := b.network(a, "")
		n.ledger.RemovePool(key.String())
		for _, addr := range a.pool.reservations() {
			n.release(self, addr)
		}

		a.pool = p
		n = b.network(a, "")
		for _, addr := range p.reservations() {
			n.hold(self, addr)
		}
		for _, h := range holders {
			b.enter(a, h)
		}
		if p != nil {
			_ = n.ledger.SetPool(key.String(), p.open) // ParsePool has checked it
		}
	})
}

// reservations returns what no overlapping pool may choose either.
func (p *Pool) reservations() []netip.Addr {
	if p == nil {
		return nil
	}
	addrs := slices.Collect(maps.Values(p.fixed))
	if p.Gateway.IsValid() {
		addrs = append(addrs, p.Gateway)
	}
	return addrs
}
