package clusterapi

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/ipam"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
)

// Usage counts a pool's addresses, as [v1alpha1.AddressCounts] describes them.
type Usage struct {
	Total, Free   *big.Int
	Used, Cooling int
	// OutOfRange has "address (namespace/name)" for each IPAddress that the
	// pool no longer covers, sorted.
	OutOfRange []string
}

// Usage counts the addresses of a pool; one that is unknown has none. For a
// NetBox pool, pass the result to [Inventory.Count].
func (b *Book) Usage(key PoolKey) Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	a := b.accounts[key]
	if a == nil || a.pool == nil {
		return Usage{Total: new(big.Int), Free: new(big.Int)}
	}
	u := Usage{Total: sizeOf(a.pool.all), Used: a.used, Cooling: a.cooling}
	_, u.Free, _ = b.network(a, "").ledger.Usage(key.String()) // configure has set the pool
	for name, addr := range a.strays {
		u.OutOfRange = append(u.OutOfRange, fmt.Sprintf("%s (%s)", addr, name))
	}
	slices.Sort(u.OutOfRange)
	return u
}

// Counts returns the usage for a pool's status.
func (u Usage) Counts() v1alpha1.AddressCounts {
	reserved := new(big.Int).Sub(u.Total, u.Free)
	if reserved.Sub(reserved, big.NewInt(int64(u.Used))).Sign() < 0 { // two IPAddresses with one address
		reserved.SetInt64(0)
	}
	return v1alpha1.AddressCounts{
		Total: u.Total.String(), Used: strconv.Itoa(u.Used), Free: u.Free.String(), Reserved: reserved.String(),
		Cooling: strconv.Itoa(u.Cooling), OutOfRange: strconv.Itoa(len(u.OutOfRange)),
	}
}

func sizeOf(set *netipx.IPSet) *big.Int {
	size := new(big.Int)
	for _, r := range set.Ranges() {
		size.Add(size, ipam.Size(r))
	}
	return size
}
