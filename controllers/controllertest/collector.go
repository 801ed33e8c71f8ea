package controllertest

import (
	"context"
	"slices"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

const (
	// collectorWorkers is as many as kube-controller-manager has.
	collectorWorkers = 20
	// secondLook is when a deletion is tried again that met no API server.
	secondLook = 10 * time.Second
)

// A collector stands in for the garbage collector, which envtest's binaries lack.
type collector struct {
	client   metadata.Interface
	indexers map[schema.GroupVersionResource]cache.Indexer
	// owners has the resource of each kind that the collector knows.
	owners  map[schema.GroupKind]owner
	deleted sync.Map // of types.UID
	workers chan struct{}
}

type owner struct {
	resource   schema.GroupVersionResource
	namespaced bool
}

func collectGarbage(ctx context.Context, config *rest.Config, crds []*apiextensionsv1.CustomResourceDefinition) error {
	client, err := metadata.NewForConfig(config)
	if err != nil {
		return err
	}
	c := &collector{client: client, indexers: map[schema.GroupVersionResource]cache.Indexer{}, workers: make(chan struct{}, collectorWorkers)}
	c.owners = map[schema.GroupKind]owner{}
	factory := metadatainformer.NewSharedInformerFactory(client, secondLook)
	for _, crd := range crds {
		stored := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Storage })
		resource := schema.GroupVersionResource{Group: crd.Spec.Group, Version: crd.Spec.Versions[stored].Name, Resource: crd.Spec.Names.Plural}
		informer := factory.ForResource(resource).Informer()
		if err := informer.AddIndexers(cache.Indexers{"owner": ownerUIDs}); err != nil {
			return err
		}
		c.indexers[resource] = informer.GetIndexer()
		c.owners[schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}] = owner{resource, crd.Spec.Scope == apiextensionsv1.NamespaceScoped}
		if _, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc:    func(obj any) { c.collect(ctx, resource, obj.(metav1.Object)) },
			UpdateFunc: func(_, obj any) { c.collect(ctx, resource, obj.(metav1.Object)) },
			DeleteFunc: func(obj any) {
				if missed, ok := obj.(cache.DeletedFinalStateUnknown); ok {
					obj = missed.Obj
				}
				if owner, ok := obj.(metav1.Object); ok {
					c.ownerDeleted(ctx, owner.GetUID())
				}
			},
		}); err != nil {
			return err
		}
	}
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	return nil
}

func ownerUIDs(obj any) (uids []string, _ error) {
	for _, ref := range obj.(metav1.Object).GetOwnerReferences() {
		uids = append(uids, string(ref.UID))
	}
	return uids, nil
}

func (c *collector) ownerDeleted(ctx context.Context, uid types.UID) {
	c.deleted.Store(uid, true)
	for resource, indexer := range c.indexers {
		dependents, _ := indexer.ByIndex("owner", string(uid)) // the index exists
		for _, obj := range dependents {
			c.collect(ctx, resource, obj.(metav1.Object))
		}
	}
}

func (c *collector) collect(ctx context.Context, resource schema.GroupVersionResource, obj metav1.Object) {
	refs := obj.GetOwnerReferences()
	lives := func(ref metav1.OwnerReference) bool { return c.lives(ctx, obj.GetNamespace(), ref) }
	if len(refs) == 0 || obj.GetDeletionTimestamp() != nil || slices.ContainsFunc(refs, lives) {
		return
	}
	c.workers <- struct{}{}
	go func() {
		defer func() { <-c.workers }()
		// If the resource has changed, its next event decides.
		_ = c.client.Resource(resource).Namespace(obj.GetNamespace()).Delete(ctx, obj.GetName(),
			metav1.DeleteOptions{Preconditions: &metav1.Preconditions{ResourceVersion: new(obj.GetResourceVersion())}})
	}()
}

// lives is true unless the owner is known to be gone, or never to have been here.
func (c *collector) lives(ctx context.Context, namespace string, ref metav1.OwnerReference) bool {
	o, known := c.owners[schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind()]
	if _, deleted := c.deleted.Load(ref.UID); deleted || !known {
		return !deleted
	}
	if !o.namespaced {
		namespace = ""
	}
	if cached, ok, _ := c.indexers[o.resource].GetByKey(cache.NewObjectName(namespace, ref.Name).String()); ok && cached.(metav1.Object).GetUID() == ref.UID {
		return true
	}
	live, err := c.client.Resource(o.resource).Namespace(namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	return !apierrors.IsNotFound(err) && (err != nil || live.UID == ref.UID)
}
