package transport_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/internal/transport"
	"github.com/netclaim/netclaim/simtest"
)

func TestOnlyTheCAInTheFileIsTrusted(t *testing.T) {
	var sim simtest.Server
	simtest.Start(&sim, http.NotFoundHandler(), simtest.Options{TLS: true})
	defer sim.Close()
	dir := t.TempDir()
	ca, junk := filepath.Join(dir, "ca.pem"), filepath.Join(dir, "junk.pem")
	testkit.Must(t, os.WriteFile(ca, sim.CACert, 0o600))
	testkit.Must(t, os.WriteFile(junk, []byte("junk"), 0o600))

	wrapped := 0
	get := func(path string) error {
		config, err := transport.TrustFile("--ca", path)
		if err != nil {
			return err
		}
		reply, err := transport.Client(config, func(next http.RoundTripper) http.RoundTripper {
			return transport.Func(func(r *http.Request) (*http.Response, error) { wrapped++; return next.RoundTrip(r) })
		}).Get(sim.URL)
		if err != nil {
			return err
		}
		return reply.Body.Close()
	}
	testkit.Must(t, get(ca))
	testkit.Fails(t, get(""), nil, "certificate")
	testkit.Fails(t, get(junk), nil, "--ca: "+junk+" has no PEM certificate")
	testkit.Fails(t, get(ca+".gone"), os.ErrNotExist, "--ca: ")
	testkit.Equal(t, 2, wrapped)
}
