package controllers

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// catchUp is the first pause that lets the cache see a write.
	catchUp = 20 * time.Millisecond
	// maxLag bounds the wait for the cache: after a restore of etcd, versions
	// start lower and it would never catch up.
	maxLag = 10 * time.Second
)

// pause grows with the time since the cache fell behind, so that retries do not
// take the processor from it.
func pause(behindSince time.Time) time.Duration {
	return min(max(time.Since(behindSince)/4, catchUp), maxBackoff)
}

// lag knows for which resources the cache is behind.
type lag struct {
	// writes has the loop's last write until the cache shows it. Acting on an
	// older copy would repeat work and end in a conflict.
	writes sync.Map
	// conflicts has the time of the first in a row.
	conflicts sync.Map
}

type write struct {
	version string
	at      time.Time
}

func (l *lag) wrote(obj client.Object) {
	l.writes.Store(client.ObjectKeyFromObject(obj), write{obj.GetResourceVersion(), time.Now()})
}

// behind returns how long to wait for a newer copy, and 0 if this one will do.
func (l *lag) behind(cached client.Object) time.Duration {
	key := client.ObjectKeyFromObject(cached)
	if stored, ok := l.writes.Load(key); ok {
		last := stored.(write)
		order, err := resourceversion.CompareResourceVersion(last.version, cached.GetResourceVersion())
		if err == nil && order > 0 && time.Since(last.at) < maxLag {
			return pause(last.at)
		}
		l.writes.Delete(key)
	}
	return 0
}

// conflict returns how long to wait after one.
func (l *lag) conflict(key types.NamespacedName) time.Duration {
	first, _ := l.conflicts.LoadOrStore(key, time.Now())
	return pause(first.(time.Time))
}

func (l *lag) resolved(key types.NamespacedName) { l.conflicts.Delete(key) }

func (l *lag) forget(key types.NamespacedName) {
	l.writes.Delete(key)
	l.resolved(key)
}
