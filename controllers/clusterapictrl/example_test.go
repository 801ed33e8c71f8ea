package clusterapictrl_test

import (
	"fmt"
	"log"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/netclaim/netclaim/controllers/clusterapictrl"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
)

func ExampleSetup() {
	mgr, err := manager.New(config.GetConfigOrDie(), manager.Options{LeaderElection: true, LeaderElectionID: clusterapictrl.LeaderElectionID})
	if err != nil {
		log.Fatal(err)
	}
	// Without a backend, only GlobalIPPools in NetBox cannot be served.
	if err := clusterapictrl.Setup(mgr, nil, clusterapictrl.Options{}); err != nil {
		log.Fatal(err)
	}
	log.Print(mgr.Start(signals.SetupSignalHandler()))
}

func ExampleAddToScheme() {
	scheme := runtime.NewScheme()
	err := clusterapictrl.AddToScheme(scheme)
	fmt.Println(scheme.Recognizes(v1alpha1.GroupVersion.WithKind(v1alpha1.IPPoolKind)), err)
	// Output: true <nil>
}
