package ovnctrl

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/internal/watch"
	"github.com/netclaim/netclaim/ovn"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
)

type object interface {
	conditions.ObjectWithConditions
	ResourceStatus() *v1.ResourceStatus
}

// A kind is what the other kinds' reconcilers need of one.
type kind struct {
	finalizer string
	object    object
	list      client.ObjectList
	waker     watch.Waker
	waitlist  controllers.Waitlist[shortage]
}

// A shortage is what resources wait for in one line: the same thing, from one
// VPC, UnderlayNetwork or RouteTable.
type shortage struct {
	of      ovn.ID
	message string
}

func newKinds() map[ovn.Kind]*kind {
	return map[ovn.Kind]*kind{
		ovn.KindVPC:             {finalizer: ovn.VPCFinalizer, object: &v1.VPC{}, list: &v1.VPCList{}},
		ovn.KindSubnet:          {finalizer: ovn.SubnetFinalizer, object: &v1.Subnet{}, list: &v1.SubnetList{}},
		ovn.KindRouteTable:      {finalizer: ovn.RouteTableFinalizer, object: &v1.RouteTable{}, list: &v1.RouteTableList{}},
		ovn.KindUnderlayNetwork: {finalizer: ovn.UnderlayNetworkFinalizer, object: &v1.UnderlayNetwork{}, list: &v1.UnderlayNetworkList{}},
	}
}

func (k *kind) newObject() object { return controllers.Copy(k.object) }

func idOf(obj client.Object) ovn.ID {
	return ovn.ID{Kind: ovn.Kind(reflect.TypeOf(obj).Elem().Name()), Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

func keyOf(id ovn.ID) client.ObjectKey {
	return client.ObjectKey{Namespace: id.Namespace, Name: id.Name}
}

func ref(kind ovn.Kind, name string) ovn.ID { return ovn.ID{Kind: kind, Name: strings.TrimSpace(name)} }

// parentOf returns what a resource cannot be built without. The name is empty
// if there is nothing.
func parentOf(obj client.Object) ovn.ID {
	switch o := obj.(type) {
	case *v1.Subnet:
		return ref(ovn.KindVPC, o.Spec.VPC)
	case *v1.RouteTable:
		return ref(ovn.KindVPC, o.Spec.VPC)
	case *v1.VPC:
		if o.Spec.Uplink != nil {
			return ref(ovn.KindUnderlayNetwork, o.Spec.Uplink.UnderlayNetwork)
		}
	}
	return ovn.ID{}
}

func tableOf(s *v1.Subnet) ovn.ID {
	return ovn.ID{Kind: ovn.KindRouteTable, Namespace: s.Namespace, Name: strings.TrimSpace(s.Spec.RouteTable)}
}

// references returns all that a resource refers to, or still has addresses in.
func references(obj client.Object) []ovn.ID {
	ids := []ovn.ID{parentOf(obj)}
	switch o := obj.(type) {
	case *v1.Subnet:
		ids = append(ids, tableOf(o))
	case *v1.VPC:
		ids = append(ids, ref(ovn.KindUnderlayNetwork, o.Status.UplinkNetwork))
	}
	return slices.DeleteFunc(slices.Compact(ids), func(id ovn.ID) bool { return id.Name == "" })
}

const referenceIndex = "netclaim.io/ovn-references"

func indexReferences(obj client.Object) (keys []string) {
	for _, id := range references(obj) {
		keys = append(keys, id.String())
	}
	return keys
}

// get reads a resource. From the cache it is no copy, and must not be changed.
func (e *env) get(ctx context.Context, from client.Reader, id ovn.ID) (object, error) {
	obj := e.kinds[id.Kind].newObject()
	return obj, from.Get(ctx, keyOf(id), obj, client.UnsafeDisableDeepCopy)
}

func (e *env) cached(ctx context.Context, id ovn.ID) bool {
	_, err := e.get(ctx, e.client, id)
	return err == nil
}

// list returns cached resources of every kind, which must not be changed.
func (e *env) list(ctx context.Context, opts ...client.ListOption) (found []object, err error) {
	for name, k := range e.kinds {
		list := k.list.DeepCopyObject().(client.ObjectList)
		if err := e.client.List(ctx, list, append(opts, client.UnsafeDisableDeepCopy)...); err != nil {
			return nil, fmt.Errorf("listing %ss: %w", name, err)
		}
		if err := meta.EachListItem(list, func(item runtime.Object) error {
			found = append(found, item.(object))
			return nil
		}); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (e *env) referrers(ctx context.Context, id ovn.ID) ([]object, error) {
	return e.list(ctx, client.MatchingFields{referenceIndex: id.String()})
}

// admits reports whether a resource may use the one that it refers to.
func admits(target, referrer object) bool {
	vpc, ok := target.(*v1.VPC)
	return !ok || slices.ContainsFunc(vpc.Spec.Namespaces, func(entry string) bool {
		entry = strings.TrimSpace(entry)
		return entry == v1.AllNamespaces || strings.EqualFold(entry, referrer.GetNamespace())
	})
}
