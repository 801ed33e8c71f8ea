package northbound

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
)

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	here, err := filepath.Abs("nb.sock")
	testkit.Must(t, err)
	for address, want := range map[string]string{
		"tcp:10.0.0.1:6641":                  "tcp:10.0.0.1:6641",
		" TCP:nb.example , tcp:[::1]:7,\r\n": "tcp:nb.example:6641 tcp:[::1]:7",
		"ssl://nb.example:6641/":             "ssl:nb.example:6641",
		"tcp:a,tcp:a:6641":                   "tcp:a:6641",
		"unix:/run/a b%.sock":                "unix:///run/a%20b%25.sock",
		"unix:nb.sock":                       "unix://" + here,
	} {
		got, err := parseAddress(address, false)
		testkit.Must(t, err)
		testkit.Equal(t, want, strings.Join(got, " "))
	}
}

func TestBadAddresses(t *testing.T) {
	for address, want := range map[string]string{
		",": "is empty", "unix:": "write unix:PATH", "tcp:": "write unix:PATH", "tcp::6641": "tcp:HOST:PORT", "10.0.0.1:6641": "tcp:HOST:PORT",
		"ptcp:6641": "tcp:HOST:PORT", "tcp:fd00::1:6641": "in brackets", "tcp:a:70000": "70000 is no port", "tcp:a:b": "tcp:HOST:PORT", "tcp:a/b": "tcp:HOST:PORT",
	} {
		_, err := parseAddress(address, false)
		testkit.Fails(t, err, nil, want)
	}
	_, err := parseAddress("ssl:a,tcp:b", true)
	testkit.Fails(t, err, nil, `"tcp:b" would not use the TLS settings`)
}
