package egressctrl

import (
	"context"
	"fmt"
	"io"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
)

// DryRun prints every write that the controllers would make to namespaces,
// nodes and the plugin's objects, and the problems that would remain. It
// changes nothing, and works with egressip-ipam-operator's CRD.
func DryRun(ctx context.Context, config *rest.Config, clouds Clouds, opts Options, out io.Writer) error {
	c, err := cluster.New(config, func(o *cluster.Options) { o.Scheme = runtime.NewScheme() })
	if err != nil {
		return err
	}
	r, err := newReconciler(c, clouds, opts, false)
	if err != nil {
		return err
	}
	objects, err := r.readAll(ctx)
	if err != nil {
		return err
	}
	if r.planner.Observe(objects...); r.platform.Cloud {
		if err := r.surveyor.survey(ctx); err != nil {
			return err
		}
	}

	var report strings.Builder
	if r.migrating.Load() {
		report.WriteString("OpenShift is moving to another plugin; none of this is done until it has finished.\n")
	}
	writes, problems := r.planner.Simulate(), 0
	for _, w := range writes {
		fmt.Fprintln(&report, w)
	}
	for _, obj := range objects {
		switch obj := obj.(type) {
		case *v1alpha1.EgressIPAM:
			if valid, err := r.IsValid(obj); !valid {
				problems++
				fmt.Fprintf(&report, "EgressIPAM %s: InvalidSpec: %v\n", obj.Name, err)
			}
		case *corev1.Namespace:
			// No plugin has acted on the writes above.
			if p, ok := r.planner.Problem(obj.Name); ok && (!p.Passing || !p.Since.IsZero()) {
				problems++
				fmt.Fprintf(&report, "Namespace %s: %s: %s\n", obj.Name, p.Reason, p.Message)
			}
		}
	}
	_, err = fmt.Fprintf(out, "%s%s: %d writes held back, %d problems\n", &report, r.platform.Plugin, len(writes), problems)
	return err
}

func (r *EgressIPAMReconciler) readAll(ctx context.Context) (objects []egress.Object, err error) {
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	for _, k := range r.kinds() {
		if err := r.live.List(ctx, k.list); err != nil {
			return nil, err
		}
		if err := meta.EachListItem(k.list, func(item runtime.Object) error {
			objects = append(objects, item.(egress.Object))
			return nil
		}); err != nil {
			return nil, err
		}
	}
	return objects, nil
}
