package controllertest

import (
	"context"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

// collectorWorkers is as many as kube-controller-manager has.
const collectorWorkers = 20

// A collector stands in for the garbage collector, which envtest's binaries lack.
type collector struct {
	client   metadata.Interface
	indexers map[schema.GroupVersionResource]cache.Indexer
	deleted  sync.Map // of types.UID
	workers  chan struct{}
}

func collectGarbage(ctx context.Context, config *rest.Config, crds []*apiextensionsv1.CustomResourceDefinition) error {
	client, err := metadata.NewForConfig(config)
	if err != nil {
		return err
	}
	c := &collector{client: client, indexers: map[schema.GroupVersionResource]cache.Indexer{}, workers: make(chan struct{}, collectorWorkers)}
	factory := metadatainformer.NewSharedInformerFactory(client, 0)
	for _, crd := range crds {
		served := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Served })
		resource := schema.GroupVersionResource{Group: crd.Spec.Group, Version: crd.Spec.Versions[served].Name, Resource: crd.Spec.Names.Plural}
		informer := factory.ForResource(resource).Informer()
		if err := informer.AddIndexers(cache.Indexers{"owner": ownerUIDs}); err != nil {
			return err
		}
		c.indexers[resource] = informer.GetIndexer()
		if _, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc:    func(obj any) { c.collect(ctx, resource, obj.(metav1.Object)) },
			UpdateFunc: func(_, obj any) { c.collect(ctx, resource, obj.(metav1.Object)) },
			DeleteFunc: func(obj any) {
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
	lives := func(ref metav1.OwnerReference) bool { _, deleted := c.deleted.Load(ref.UID); return !deleted }
	if len(refs) == 0 || slices.ContainsFunc(refs, lives) || obj.GetDeletionTimestamp() != nil {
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
