package metal3_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/metal3"
	"github.com/netclaim/netclaim/internal/testkit"
)

func Example() {
	fmt.Println(fs.Glob(metal3.CRDs, "*"))
	// Output: [metal3.io_baremetalhosts.yaml] <nil>
}

func TestTheCRDIsTheOneThatMetal3Ships(t *testing.T) {
	const name = "metal3.io_baremetalhosts.yaml"
	theirs, err := controllertest.Decode[apiextensionsv1.CustomResourceDefinition](testkit.Read(t, testkit.PeerData(t, "baremetal", name)))
	data, readErr := metal3.CRDs.ReadFile(name)
	ours, decodeErr := controllertest.Decode[apiextensionsv1.CustomResourceDefinition](data)
	testkit.Must(t, errors.Join(err, readErr, decodeErr))
	testkit.Equal(t, theirs[0].Spec, ours[0].Spec, cmpopts.IgnoreFields(apiextensionsv1.JSONSchemaProps{}, "Description"))
}
