// Package inventory reads every domain's resources, and says how full the pools
// are, what is not Ready, and who holds an address.
package inventory

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"go4.org/netipx"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/internal/usage"
	"github.com/netclaim/netclaim/ipam"
)

// A Ref names a resource.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// String returns namespace/name, or the name alone.
func (r Ref) String() string { return strings.TrimPrefix(r.Namespace+"/"+r.Name, "/") }

func (r Ref) compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Kind, other.Kind), cmp.Compare(r.Namespace, other.Namespace), cmp.Compare(r.Name, other.Name))
}

func refOf(p usage.Pool) Ref { return Ref{p.Kind, p.Namespace, p.Name} }

// A Trouble is a resource that is not Ready.
type Trouble struct {
	Ref
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// A Holding is an address, prefix or range that a resource has.
type Holding struct {
	Ref
	Value string `json:"value"`
	// Role says what it is to the resource.
	Role string `json:"role"`

	span netipx.IPRange
}

// An Inventory is what a cluster has. Its lists are sorted, and never nil.
type Inventory struct {
	Pools    []usage.Pool `json:"pools"`
	NotReady []Trouble    `json:"notReady"`
	// Incomplete says that some kind could not be read.
	Incomplete bool `json:"incomplete,omitempty"`

	holdings []Holding
	// lists has each kind's resources, by their type.
	lists map[reflect.Type]any
	// unread has the kinds that could not be read.
	unread map[string]bool
}

// A Getter returns the JSON at a path of the Kubernetes API.
type Getter func(ctx context.Context, path string) ([]byte, error)

// A source is one kind. Decode returns what adds its resources.
type source struct {
	kind   string
	path   func(namespace string) string
	decode func([]byte) (func(*Inventory), error)
}

type scope bool

const namespaced, clusterWide scope = true, false

func from[T any, P interface {
	*T
	metav1.Object
}](version schema.GroupVersion, kind, resource string, s scope, add func(*Inventory, Ref, P)) source {
	return source{
		kind: kind,
		path: func(namespace string) string {
			root := map[bool]string{true: "/api", false: "/apis"}[version.Group == ""]
			if s == clusterWide || namespace == "" {
				return path.Join(root, version.String(), resource)
			}
			return path.Join(root, version.String(), "namespaces", namespace, resource)
		},
		decode: func(data []byte) (func(*Inventory), error) {
			var list struct{ Items []T }
			err := json.Unmarshal(data, &list)
			return func(inv *Inventory) {
				inv.lists[reflect.TypeFor[T]()] = list.Items
				for i := range list.Items {
					obj := P(&list.Items[i])
					add(inv, Ref{kind, obj.GetNamespace(), obj.GetName()}, obj)
				}
			}, err
		},
	}
}

// isAbsent asks discovery whether a kind is not installed. Kubernetes checks
// rights first, so a list does not tell those who have none.
func (s source) isAbsent(ctx context.Context, get Getter) bool {
	version, resource := path.Split(s.path(""))
	data, err := get(ctx, path.Clean(version))
	var served metav1.APIResourceList
	if err != nil || json.Unmarshal(data, &served) != nil {
		return apierrors.IsNotFound(err)
	}
	return !slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Name == resource })
}

// Take lists all kinds at once, the namespaced ones only within namespace if it
// is set. Kinds that are not installed are skipped. With an error, it still
// returns what could be read.
func Take(ctx context.Context, get Getter, namespace string) (*Inventory, error) {
	sources := slices.Concat(netboxSources, egressSources, floatingIPSources, ovnSources, baremetalSources, clusterAPISources)
	adders, errs := make([]func(*Inventory), len(sources)), make([]error, len(sources))
	var reading sync.WaitGroup
	for i, s := range sources {
		reading.Go(func() {
			data, err := get(ctx, s.path(namespace))
			if err == nil {
				adders[i], err = s.decode(data)
			}
			if apierrors.IsForbidden(err) && s.isAbsent(ctx, get) {
				return
			}
			if err != nil && !apierrors.IsNotFound(err) {
				errs[i] = fmt.Errorf("listing %s: %w", path.Base(s.path("")), err)
			}
		})
	}
	reading.Wait()

	inv := &Inventory{Pools: []usage.Pool{}, NotReady: []Trouble{}, lists: map[reflect.Type]any{}, unread: map[string]bool{}}
	for i, add := range adders {
		if errs[i] != nil {
			inv.Incomplete, inv.unread[sources[i].kind] = true, true
		} else if add != nil {
			add(inv)
		}
	}
	for _, pools := range []func(*Inventory) []usage.Pool{netboxPools, egressPools, floatingIPPools, ovnPools, baremetalPools, clusterAPIPools} {
		inv.Pools = append(inv.Pools, pools(inv)...)
	}
	slices.SortStableFunc(inv.Pools, func(a, b usage.Pool) int { return refOf(a).compare(refOf(b)) })
	slices.SortStableFunc(inv.NotReady, func(a, b Trouble) int { return a.compare(b.Ref) })
	return inv, errors.Join(errs...)
}

// Whois returns what holds an address or lies around it, narrowest first.
func (inv *Inventory) Whois(addr netip.Addr) []Holding {
	found := []Holding{}
	for _, h := range inv.holdings {
		if h.span.Contains(addr.Unmap()) {
			found = append(found, h)
		}
	}
	slices.SortStableFunc(found, func(a, b Holding) int { return cmp.Or(ipam.Size(a.span).Cmp(ipam.Size(b.span)), a.compare(b.Ref)) })
	return found
}

// all returns the resources of a kind that has been added.
func all[T any](inv *Inventory) []T {
	list, _ := inv.lists[reflect.TypeFor[T]()].([]T)
	return list
}

// check notes a resource unless it is Ready as it now is.
func (inv *Inventory) check(ref Ref, obj metav1.Object, list []metav1.Condition) {
	if why := conditions.NotReady(obj, list); why != nil {
		inv.NotReady = append(inv.NotReady, Trouble{ref, why.Reason, why.Message})
	}
}

// hold notes addresses, whole prefixes and ranges. It skips what is none.
func (inv *Inventory) hold(ref Ref, role string, values ...string) {
	for _, value := range values {
		if span := usage.Span(value); span.IsValid() {
			inv.holdings = append(inv.holdings, Holding{ref, strings.TrimSpace(value), role, span})
		}
	}
}
