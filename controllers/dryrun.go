package controllers

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// A DryRun is a cluster whose client and event recorder note writes instead of
// making them. The API server still validates each one.
type DryRun struct {
	cluster.Cluster
	namespaces []string

	mu    sync.Mutex
	notes []string
}

// NewDryRun returns a dry run on the cluster at config. Build reconcilers on
// it as on a manager, then call [DryRun.Run]. With namespaces, it sees no others.
func NewDryRun(config *rest.Config, scheme *runtime.Scheme, namespaces ...string) (*DryRun, error) {
	d := &DryRun{namespaces: namespaces}
	if len(namespaces) == 0 {
		d.namespaces = []string{cache.AllNamespaces}
	}
	var err error
	d.Cluster, err = cluster.New(config, func(o *cluster.Options) {
		o.Scheme, o.Cache.DefaultNamespaces = scheme, InNamespaces(namespaces...)
		o.Client.DryRun = new(true)
		o.NewClient = d.newClient
	})
	return d, err
}

// Note adds a line to the report, for a write outside Kubernetes.
func (d *DryRun) Note(line string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.notes = append(d.notes, line)
}

// Run reconciles once every resource of each list's kind, and prints the
// sorted notes and a summary. It returns the first error of any reconciler.
func (d *DryRun) Run(ctx context.Context, out io.Writer, kinds map[client.ObjectList]reconcile.Reconciler) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() { _ = d.Start(ctx) }() // if it fails, so does every read
	if !d.GetCache().WaitForCacheSync(ctx) {
		return ctx.Err()
	}
	var (
		group errgroup.Group
		total int
	)
	group.SetLimit(DefaultWorkers)
	for list, r := range kinds {
		requests, err := d.requests(ctx, list)
		if err != nil {
			return err
		}
		total += len(requests)
		for _, req := range requests {
			group.Go(func() error { _, err := r.Reconcile(ctx, req); return err })
		}
	}
	err := group.Wait()
	slices.Sort(d.notes)
	d.Note(fmt.Sprintf("%d resources checked, %d writes held back", total, len(d.notes)))
	if _, printErr := fmt.Fprintln(out, strings.Join(d.notes, "\n")); err == nil {
		err = printErr
	}
	return err
}

// requests reads past the cache, which would wait for ever if it may not list.
func (d *DryRun) requests(ctx context.Context, list client.ObjectList) (requests []reconcile.Request, err error) {
	for _, namespace := range d.namespaces {
		if err = d.GetAPIReader().List(ctx, list, client.InNamespace(namespace)); err == nil {
			err = meta.EachListItem(list, func(item runtime.Object) error {
				requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(item.(client.Object))})
				return nil
			})
		}
		if err != nil {
			return nil, err
		}
	}
	return requests, nil
}

func (d *DryRun) note(obj runtime.Object, format string, args ...any) {
	key := client.ObjectKeyFromObject(obj.(client.Object))
	d.Note(fmt.Sprintf("%s %s: %s", reflect.TypeOf(obj).Elem().Name(), key, fmt.Sprintf(format, args...)))
}

func (d *DryRun) newClient(config *rest.Config, opts client.Options) (client.Client, error) {
	cached, err := client.NewWithWatch(config, opts)
	if err != nil {
		return nil, err
	}
	return interceptor.NewClient(cached, interceptor.Funcs{
		Create: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.CreateOption) error {
			d.note(obj, "create")
			return c.Create(ctx, obj, opts...)
		},
		Update: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.UpdateOption) error {
			d.note(obj, "update")
			return c.Update(ctx, obj, opts...)
		},
		Delete: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.DeleteOption) error {
			d.note(obj, "delete")
			return c.Delete(ctx, obj, opts...)
		},
		Patch: func(ctx context.Context, c client.WithWatch, obj client.Object, patch client.Patch, opts ...client.PatchOption) error {
			data, _ := patch.Data(obj) // the call below reports the error
			d.note(obj, "patch %s", data)
			return c.Patch(ctx, obj, patch, opts...)
		},
		SubResourcePatch: func(ctx context.Context, c client.Client, name string, obj client.Object, patch client.Patch, opts ...client.SubResourcePatchOption) error {
			d.note(obj, "patch %s", name)
			return c.SubResource(name).Patch(ctx, obj, patch, opts...)
		},
	}), nil
}

// GetEventRecorderFor returns a recorder that notes events.
func (d *DryRun) GetEventRecorderFor(string) record.EventRecorder { return dryEvents{d} }

type dryEvents struct{ *DryRun }

func (d dryEvents) Event(obj runtime.Object, eventType, reason, message string) {
	d.note(obj, "%s event %s: %s", eventType, reason, message)
}

func (d dryEvents) Eventf(obj runtime.Object, eventType, reason, format string, args ...any) {
	d.Event(obj, eventType, reason, fmt.Sprintf(format, args...))
}

func (d dryEvents) AnnotatedEventf(obj runtime.Object, _ map[string]string, eventType, reason, format string, args ...any) {
	d.Eventf(obj, eventType, reason, format, args...)
}
