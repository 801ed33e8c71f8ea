package ovnctrl

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/netclaim/netclaim/ovn"
)

// looksPerGrace is how often the sweeper looks within the time of grace.
const looksPerGrace = 6

// A sweeper removes the rows of resources that vanished without their
// finalizer, or that came back with an old backup of the database.
type sweeper struct {
	*env
	// clean is set while nothing has happened that could leave an orphan.
	clean atomic.Bool
	// orphans says since when each has been missing from the cache.
	orphans map[ovn.ID]time.Time
	// restored is when an orphan's resource last came back.
	restored time.Time
}

func (s *sweeper) suspect() { s.clean.Store(false) }

// Start implements manager.Runnable. It runs only in the leader.
func (s *sweeper) Start(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if s.clean.Swap(true) && len(s.orphans) == 0 {
			return
		}
		if err := s.sweep(ctx, time.Now()); err != nil && ctx.Err() == nil {
			s.suspect()
			log.FromContext(ctx).Error(err, "Cannot sweep orphaned rows")
		}
	}, s.opts.Grace/looksPerGrace)
	return nil
}

func (s *sweeper) sweep(ctx context.Context, now time.Time) error {
	owners, err := s.ovn.List(ctx)
	if err != nil {
		return err
	}
	orphans := map[ovn.ID]time.Time{}
	for _, id := range owners {
		since, known := s.orphans[id]
		switch cached := s.cached(ctx, id); {
		case !cached && known:
			orphans[id] = since
		case !cached:
			orphans[id] = now
		case known:
			s.restored = now
		}
	}
	if s.orphans = orphans; now.Sub(s.restored) < s.opts.Grace {
		return nil
	}

	var (
		gone     []ovn.ID
		problems []error
	)
	for id, since := range orphans {
		if now.Sub(since) < s.opts.Grace {
			continue
		}
		orphans[id] = now // one that must stay is tried again after another grace
		switch err := s.confirm(ctx, id); {
		case apierrors.IsNotFound(err):
			gone = append(gone, id)
		case err != nil:
			problems = append(problems, err)
		}
	}
	// Asking about many takes a while, in which a restore may have begun.
	if len(gone) > 0 && !slices.ContainsFunc(gone, func(id ovn.ID) bool { return s.cached(ctx, id) }) {
		log.FromContext(ctx).Info("Removing the rows of resources that no longer exist", "count", len(gone), "first", gone[0].String())
		problems = append(problems, s.ovn.Delete(ctx, gone...))
	}
	return errors.Join(problems...)
}

// confirm asks the API server, since the cache may be behind or see only some
// namespaces.
func (s *sweeper) confirm(ctx context.Context, id ovn.ID) error {
	ctx, cancel := context.WithTimeout(ctx, DefaultGrace)
	defer cancel()
	_, err := s.get(ctx, s.live, id)
	return err
}
