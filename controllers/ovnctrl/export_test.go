package ovnctrl

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/ovn"
)

// NewSweep returns one look of a sweeper whose clock the test sets.
func NewSweep(c client.Client, rows *ovn.Client) func(context.Context, time.Time) error {
	return (&sweeper{env: &env{opts: Options{Grace: DefaultGrace}, ovn: rows, client: c, live: c, kinds: newKinds()}}).sweep
}
