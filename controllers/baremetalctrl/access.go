package baremetalctrl

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
)

// serveDelay is the longest that one stuck server keeps the proxy from starting.
const serveDelay = 30 * time.Second

// An issue is a password that was made for a lease.
type issue struct{ lease, hash string }

// serve waits, so that a valid password gets no 401 just after a restart.
func (b *Broker) serve(ctx context.Context) error {
	// The reconcilers report a list that fails.
	_ = wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) { return b.load(ctx) == nil, nil })
	_ = wait.PollUntilContextTimeout(ctx, catchUp, serveDelay, true, func(context.Context) (bool, error) {
		for range b.unknown.Range {
			return false, nil
		}
		return true, nil
	})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // The manager is stopping.
	}
	return b.opts.Serve(ctx)
}

// admit has the backend let in just what a server's lease, which may be nil, allows.
func (b *Broker) admit(name string, lease *v1alpha1.Lease, bmc baremetal.BMC) {
	defer b.unknown.Delete(name)
	live := lease != nil && (lease.Release == nil || !lease.Release.Revoked)
	if stored, ok := b.issued.Load(name); ok {
		if newest := stored.(issue); live && newest.lease == lease.ID && newest.hash != lease.PasswordHash {
			lease.PasswordHash = newest.hash
		} else {
			b.issued.Delete(name)
		}
	}
	if !live || lease.PasswordHash == "" {
		b.backend.Revoke(name)
		return
	}
	b.backend.Grant(name, baremetal.Access{Username: username(lease), PasswordHash: lease.PasswordHash, BMC: bmc, Report: func(err error) {
		if err != nil {
			b.bmcErrors.Store(name, err)
		} else {
			b.bmcErrors.Delete(name)
		}
		b.ledger.wakeServer(name)
	}})
}

// reset gives up the caller's turn while it waits for the BMC.
func (b *Broker) reset(ctx context.Context, bmc baremetal.BMC) error {
	<-b.turns
	defer func() { b.turns <- struct{}{} }()
	return b.backend.Reset(ctx, bmc)
}

// share keeps one copy of a CA bundle, which most servers have in common.
func (b *Broker) share(bundle string) string {
	if last := b.bundle.Load(); last != nil && *last == bundle {
		return *last
	}
	b.bundle.Store(&bundle)
	return bundle
}

func username(lease *v1alpha1.Lease) string { return "lease-" + lease.ID }
