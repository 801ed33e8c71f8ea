package egresstest_test

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/aws"
	"github.com/netclaim/netclaim/egress/azure"
	"github.com/netclaim/netclaim/egress/egresstest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/simtest"
)

// A fixture is an adapter on its simulator, with several pages of everything.
type fixture struct {
	*egresstest.Cloud
	connect func(secret map[string][]byte) (egress.Cloud, error)
	survey  egress.Survey
	// key must be right to get in.
	key string
	// api is in the path of every request but a login.
	api string
}

func onBothClouds(t *testing.T, test func(*testing.T, *fixture)) {
	t.Parallel()
	ec2, arm := &fixture{Cloud: egresstest.NewAWS(), key: "aws_access_key_id"}, &fixture{Cloud: egresstest.NewAzure(), key: "azure_client_secret", api: "/subscriptions/"}
	ec2.connect = func(secret map[string][]byte) (egress.Cloud, error) {
		return aws.New(secret, aws.Options{Region: "eu-west-1", Endpoint: ec2.URL})
	}
	arm.connect = func(secret map[string][]byte) (egress.Cloud, error) {
		return azure.New(secret, azure.Options{ResourceGroup: egresstest.ResourceGroup, Endpoint: arm.URL, TLS: arm.TLSConfig()})
	}
	for name, f := range map[string]*fixture{"AWS": ec2, "Azure": arm} {
		t.Cleanup(f.Close)
		f.AddSubnet("10.9.0.0/24")
		f.AddSubnet("10.1.0.0/24")
		f.AddSubnet("10.2.0.0/28", "2001:db8::/64")
		for _, addr := range []string{"10.9.0.7", "10.1.0.7", "10.1.0.8"} {
			f.AddMachine(addr)
		}
		node := f.AddMachine("10.2.0.7", "10.2.0.8", "2001:db8::7")
		f.survey = egress.Survey{
			ProviderIDs: []string{node + "f", node},
			CIDRs:       []netip.Prefix{netip.MustParsePrefix("10.1.0.128/25"), netip.MustParsePrefix("2001:db8::/64")},
		}
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t, f) })
	}
}

func (f *fixture) inUse(t *testing.T, secret map[string][]byte) (string, error) {
	cloud, err := f.connect(secret)
	if err != nil {
		return "", err
	}
	addrs, err := cloud.InUse(t.Context(), f.survey)
	if err != nil && addrs != nil {
		t.Errorf("got %v with the error", addrs)
	}
	slices.SortFunc(addrs, netip.Addr.Compare)
	return fmt.Sprint(addrs), err
}

const taken = "[10.1.0.0 10.1.0.1 10.1.0.2 10.1.0.3 10.1.0.7 10.1.0.8 10.1.0.255 10.2.0.7 10.2.0.8 " +
	"2001:db8:: 2001:db8::1 2001:db8::2 2001:db8::3 2001:db8::7 2001:db8::ffff:ffff:ffff:ffff]"

func TestEveryPageOfTheOverlappingSubnetsIsRead(t *testing.T) {
	onBothClouds(t, func(t *testing.T, f *fixture) {
		secret := maps.Clone(f.Secret)
		secret[f.key] = fmt.Appendf(nil, " %s\r\n", secret[f.key])
		got, err := f.inUse(t, secret)
		testkit.Must(t, err)
		testkit.Equal(t, taken, got)
	})
}

func TestThrottlingAndOutagesAreRetried(t *testing.T) {
	onBothClouds(t, func(t *testing.T, f *fixture) {
		_, err := f.inUse(t, f.Secret)
		testkit.Must(t, err)
		usual := f.Requests()
		for _, fault := range []simtest.Fault{egresstest.Throttle, simtest.Down} {
			before := f.Requests()
			f.SetFault(simtest.After(1, simtest.Once("", f.api, fault)))
			got, err := f.inUse(t, f.Secret)
			testkit.Must(t, err)
			testkit.Equal(t, taken, got)
			testkit.Equal(t, usual+1, f.Requests()-before)
		}
	})
}

func TestAFailureOfAnyRequestIsAnErrorThatStaysTheSame(t *testing.T) {
	onBothClouds(t, func(t *testing.T, f *fixture) {
		_, err := f.inUse(t, f.Secret)
		testkit.Must(t, err)
		for skip := range f.Requests() {
			var errs [2]error
			for i := range errs {
				f.SetFault(simtest.On("", f.api, simtest.After(skip, egresstest.Forbid)))
				_, errs[i] = f.inUse(t, f.Secret)
			}
			testkit.Fails(t, errs[0], egress.ErrUnauthorized, "uthoriz")
			testkit.Equal(t, fmt.Sprint(errs[0]), fmt.Sprint(errs[1]))
		}
	})
}

func TestThrottlingThatOutlastsTheRetriesIsAnOutage(t *testing.T) {
	onBothClouds(t, func(t *testing.T, f *fixture) {
		if f.api == "" {
			return // the SDK of AWS waits for seconds between its retries
		}
		f.SetFault(egresstest.Throttle)
		_, err := f.inUse(t, f.Secret)
		testkit.Fails(t, err, egress.ErrUnavailable, "answers")
	})
}

func TestUnknownNodesAreAnError(t *testing.T) {
	onBothClouds(t, func(t *testing.T, f *fixture) {
		for _, ids := range [][]string{nil, f.survey.ProviderIDs[:1], {"aws:///zone-a/i-*"}} {
			f.survey.ProviderIDs = ids
			_, err := f.inUse(t, f.Secret)
			testkit.Fails(t, err, nil, "node")
		}
	})
}

func TestNoErrorShowsACredential(t *testing.T) {
	onBothClouds(t, func(t *testing.T, f *fixture) {
		secret := maps.Clone(f.Secret)
		secret[f.key] = []byte("simulated-but-wrong")
		_, wrong := f.inUse(t, secret)
		testkit.Fails(t, wrong, egress.ErrUnauthorized, "answers")
		delete(secret, f.key)
		_, missing := f.inUse(t, secret)
		testkit.Equal(t, "the secret has no "+f.key, fmt.Sprint(missing))
		if strings.Contains(fmt.Sprint(wrong), "simulated") {
			t.Error(wrong)
		}
	})
}
