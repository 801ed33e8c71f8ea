package netboxctrl

import (
	"context"
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
)

// DryRun passes once over all resources with the real reconcilers, and prints
// to out the next writes that they would make, to NetBox and to Kubernetes.
// It changes nothing. With namespaces, it reads no others.
func DryRun(ctx context.Context, config *rest.Config, backend netbox.Backend, opts Options, out io.Writer, namespaces ...string) error {
	d, err := controllers.NewDryRun(config, runtime.NewScheme(), namespaces...)
	if err != nil {
		return err
	}
	e, err := newEnv(d, backend, opts, func(write string) { d.Note("NetBox: " + write) })
	if err != nil {
		return err
	}
	r := e.reconcilers()
	err = d.Run(ctx, out, map[client.ObjectList]reconcile.Reconciler{
		&v1.IpAddressList{}: r.IpAddress, &v1.IpAddressClaimList{}: r.IpAddressClaim,
		&v1.PrefixList{}: r.Prefix, &v1.PrefixClaimList{}: r.PrefixClaim,
		&v1.IpRangeList{}: r.IpRange, &v1.IpRangeClaimList{}: r.IpRangeClaim,
	})
	if err != nil {
		return fmt.Errorf("dry run: %w", err)
	}
	return nil
}
