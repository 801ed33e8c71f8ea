package clusterapictrl

import (
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
)

// checkAlone fails if an IPPool that another process may serve overlaps ours, as
// neither would see the other's choice in time. It reads the cache, which has
// every IPPool that came before ours, so at least one of the two yields.
func (p *provider) checkAlone(ctx context.Context, ours *pool) error {
	if p.opts.Namespace == "" {
		return nil
	}
	var list v1alpha1.IPPoolList
	if err := p.cache.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	var rivals []string
	for i := range list.Items {
		other, err := p.pool(ctx, keyOf(&list.Items[i]))
		if err != nil {
			return err
		}
		if other != nil && !p.serves(other.Key) && other.Overlaps(ours.Pool) {
			rivals = append(rivals, other.Key.String())
		}
	}
	if len(rivals) == 0 {
		return nil
	}
	slices.Sort(rivals)
	return fmt.Errorf("%s overlaps %s, which this process does not serve; give them different addresses or networks, or serve all namespaces in one process", ours.Key, some(rivals))
}
