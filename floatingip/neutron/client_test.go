package neutron_test

import (
	"io"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/neutron"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/simtest"
)

func setup(t *testing.T, opts neutrontest.Options, timeout time.Duration) (*neutrontest.Server, *neutron.Client) {
	sim := neutrontest.NewServer(opts)
	t.Cleanup(sim.Close)
	config, err := neutron.FromEnv(sim.Getenv)
	testkit.Must(t, err)
	config.Timeout = timeout
	client, err := neutron.New(config)
	testkit.Must(t, err)
	return sim, client
}

func answer(status int, body string) simtest.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestCallsShareALoginAndRenewIt(t *testing.T) {
	sim, client := setup(t, neutrontest.Options{}, 0)
	for logins := 1; logins <= 3; logins++ {
		var group sync.WaitGroup
		for range 20 {
			group.Go(func() {
				if _, err := client.Addresses(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		testkit.Equal(t, logins, sim.Logins())
		sim.ExpireTokens()
	}
	for cause, fault := range map[error]simtest.Fault{floatingip.ErrUnavailable: simtest.Down, floatingip.ErrUnauthorized: answer(401, "{}")} {
		sim.SetFault(simtest.On(http.MethodPost, "tokens", fault))
		_, err := client.Addresses(t.Context())
		testkit.Fails(t, err, cause, "logging in again")
	}
	sim.SetFault(nil)
	_, err := client.Addresses(t.Context())
	testkit.Must(t, err)
}

func TestAReplyThatIsNotNeutronsNeverMeansEmptyOrGone(t *testing.T) {
	sim, client := setup(t, neutrontest.Options{}, 0)
	testkit.Must(t, client.Login(t.Context()))
	a := floatingip.Address{ID: "id", NetworkID: "network"}
	for _, fault := range []simtest.Fault{
		answer(200, "<html>"), answer(200, "{}"), answer(200, `{"floatingips":null}`), answer(201, "{}"), answer(404, "no such page"), answer(429, ""),
		answer(500, `{"NeutronError":{"type":"HTTPInternalServerError"}}`), simtest.LoseReply,
		answer(200, `{"floatingips":[],"floatingips_links":[{"rel":"next","href":"?marker=same"}]}`),
	} {
		sim.SetFault(fault)
		_, listed := client.Addresses(t.Context())
		_, created := client.Create(t.Context(), a, "")
		_, updated := client.Update(t.Context(), a, true)
		for _, err := range []error{listed, created, updated, client.Delete(t.Context(), a)} {
			testkit.Fails(t, err, floatingip.ErrUnavailable)
		}
	}
}

func TestAnEmptyIDIsNeverSent(t *testing.T) {
	sim, client := setup(t, neutrontest.Options{}, 0)
	testkit.Fails(t, client.Delete(t.Context(), floatingip.Address{}), floatingip.ErrInvalid)
	_, err := client.Update(t.Context(), floatingip.Address{}, true)
	testkit.Fails(t, err, floatingip.ErrInvalid)
	_, err = client.Ports(t.Context(), []string{""})
	testkit.Must(t, err)
	testkit.Equal(t, 0, sim.Requests())
}

func TestEveryRequestHasADeadline(t *testing.T) {
	sim, client := setup(t, neutrontest.Options{}, 20*time.Millisecond)
	sim.SetFault(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	testkit.Fails(t, client.Login(t.Context()), floatingip.ErrUnavailable, "127.0.0.1")
}

func TestPagesAreFollowedAtTheCloudsLimit(t *testing.T) {
	sim, client := setup(t, neutrontest.Options{MaxPageSize: 2}, 0)
	private := sim.AddNetwork("private", "10.0.0.0/24")
	for range 5 {
		sim.AddPort(private, "server")
	}
	ports, err := client.Ports(t.Context(), []string{"server"})
	testkit.Must(t, err)
	testkit.Equal(t, 5, len(ports))
}
