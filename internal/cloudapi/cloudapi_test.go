package cloudapi_test

import (
	"fmt"
	"testing"

	"github.com/netclaim/netclaim/internal/cloudapi"
	"github.com/netclaim/netclaim/internal/testkit"
)

func TestCredentialsNameOnlyTheMissingKeys(t *testing.T) {
	_, err := cloudapi.Credentials(map[string][]byte{"id": []byte("private"), "key": []byte("\n")}, "id", "key", "tenant")
	testkit.Equal(t, "the secret has no key and no tenant", fmt.Sprint(err))
}
