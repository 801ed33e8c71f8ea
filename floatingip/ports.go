package floatingip

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/netclaim/netclaim/internal/batch"
)

const (
	// serversPerCall is how many servers' IDs fit well into one URL.
	serversPerCall = 100
	// portsAge is how long ports that were read ahead wait to be used.
	portsAge = 2 * time.Minute
)

// A portFinder reads the ports of many servers in one call: those that callers
// wait for, and those that are expected next.
type portFinder struct {
	backend Backend
	group   batch.Group[*portQuery]

	mu sync.Mutex
	// queue has the expected servers in order, and some that no longer are.
	queue    []string
	expected map[string]bool
	ahead    map[string]readAhead
}

type portQuery struct {
	server string
	ports  []Port
	err    error
}

type readAhead struct {
	ports []Port
	at    time.Time
}

func newPortFinder(backend Backend) *portFinder {
	f := &portFinder{backend: backend, expected: map[string]bool{}, ahead: map[string]readAhead{}}
	f.group = batch.Group[*portQuery]{Run: f.run, Max: serversPerCall, Timeout: readTimeout}
	return f
}

func (f *portFinder) expect(server string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if server != "" && !f.expected[server] {
		f.expected[server], f.queue = true, append(f.queue, server)
	}
}

func (f *portFinder) ports(ctx context.Context, server string) ([]Port, error) {
	if ports, ok := f.take(server); ok {
		return ports, nil
	}
	q := &portQuery{server: server}
	if err := f.group.Do(ctx, q); err != nil {
		return nil, err
	}
	return q.ports, q.err
}

// take hands out what was read ahead only once, so that a retry reads afresh.
func (f *portFinder) take(server string) ([]Port, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	read, ok := f.ahead[server]
	delete(f.ahead, server)
	return read.ports, ok && time.Since(read.at) < portsAge
}

func (f *portFinder) run(ctx context.Context, queries []*portQuery) {
	waiting := map[string][]*portQuery{}
	for _, q := range queries {
		var ok bool
		if q.ports, ok = f.take(q.server); !ok {
			waiting[q.server] = append(waiting[q.server], q)
		}
	}
	if len(waiting) == 0 {
		return
	}
	servers := f.fill(slices.Sorted(maps.Keys(waiting)))
	ports, err := f.backend.Ports(ctx, servers)
	byServer := map[string][]Port{}
	for _, p := range ports {
		byServer[p.Server] = append(byServer[p.Server], p)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.ahead, func(_ string, read readAhead) bool { return time.Since(read.at) >= portsAge })
	for _, server := range servers {
		for _, q := range waiting[server] {
			q.ports, q.err = byServer[server], err
		}
		if waiting[server] == nil && byServer[server] != nil && err == nil {
			f.ahead[server] = readAhead{byServer[server], time.Now()}
		}
	}
}

// fill adds expected servers while there is room.
func (f *portFinder) fill(servers []string) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, server := range servers {
		delete(f.expected, server)
	}
	for ; len(f.queue) > 0 && len(servers) < serversPerCall; f.queue = f.queue[1:] {
		if next := f.queue[0]; f.expected[next] {
			delete(f.expected, next)
			servers = append(servers, next)
		}
	}
	return servers
}
