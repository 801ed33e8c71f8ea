package northbound

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// DefaultPort is the northbound database's.
const DefaultPort = "6641"

// parseAddress returns the endpoints in the form that libovsdb reads. That
// would take a relative path or a missing host for the local switch's database.
func parseAddress(address string, hasTLS bool) (endpoints []string, err error) {
	for entry := range strings.SplitSeq(address, ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		endpoint, err := parseEndpoint(entry)
		switch {
		case err != nil:
			return nil, fmt.Errorf("northbound address %q: %w", entry, err)
		case hasTLS && !strings.HasPrefix(endpoint, "ssl:"):
			return nil, fmt.Errorf("northbound address %q would not use the TLS settings; write ssl:HOST:PORT", entry)
		case !slices.Contains(endpoints, endpoint):
			endpoints = append(endpoints, endpoint)
		}
	}
	if len(endpoints) == 0 {
		return nil, errors.New("the northbound address is empty; " + forms)
	}
	return endpoints, nil
}

const forms = "write unix:PATH, tcp:HOST:PORT or ssl:HOST:PORT"

func parseEndpoint(entry string) (string, error) {
	scheme, rest, _ := strings.Cut(entry, ":")
	switch scheme = strings.ToLower(scheme); {
	case rest == "":
	case scheme == "unix":
		path, err := filepath.Abs(rest)
		return (&url.URL{Scheme: scheme, Path: path}).String(), err
	case scheme == "tcp" || scheme == "ssl":
		host := strings.Trim(rest, "/")
		u, err := url.Parse("//" + host)
		if err != nil || u.Host != host || u.Hostname() == "" || strings.Contains(u.Hostname(), ":") && host[0] != '[' {
			return "", errors.New(forms + ", with an IPv6 host in brackets")
		}
		port := cmp.Or(u.Port(), DefaultPort)
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return "", fmt.Errorf("%s is no port", port)
		}
		return scheme + ":" + net.JoinHostPort(u.Hostname(), port), nil
	}
	return "", errors.New(forms)
}
