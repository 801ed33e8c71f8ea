package main

import (
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/caarlos0/env/v11"
	"github.com/robfig/cron/v3"
	"github.com/subosito/gotenv"

	"github.com/netclaim/netclaim/internal/transport"
	"github.com/netclaim/netclaim/netbox/netboxapi"
)

// netboxSettings are netbox-operator's variables.
type netboxSettings struct {
	Host      string `env:"NETBOX_HOST,notEmpty"`
	Token     string `env:"AUTH_TOKEN,notEmpty"`
	HTTPS     string `env:"HTTPS_ENABLE" envDefault:"true"`
	CACert    string `env:"CA_CERT"`
	HashField string `env:"NETBOX_RESTORATION_HASH_FIELD_NAME"`
	Schedule  string `env:"RECONCILE_SCHEDULE"`
	Jitter    string `env:"RECONCILE_JITTER" envDefault:"1h"`
}

// loadNetBoxSettings reads the first file that it finds in the folders, and
// lets the environment override it.
func loadNetBoxSettings(folders ...string) (netboxSettings, error) {
	values, err := readDotenv(folders)
	if err != nil {
		return netboxSettings{}, err
	}
	for name, value := range env.ToMap(os.Environ()) {
		if value != "" {
			values[name] = value
		}
	}
	for name, value := range values {
		values[name] = strings.TrimSpace(value)
	}
	return env.ParseAsWithOptions[netboxSettings](env.Options{Environment: values})
}

func readDotenv(folders []string) (map[string]string, error) {
	values := map[string]string{}
	for _, folder := range folders {
		for _, name := range []string{"config.dotenv", "config.env", "config"} {
			path := filepath.Join(folder, name)
			if info, err := os.Stat(path); err != nil || info.IsDir() {
				continue
			}
			read, err := gotenv.Read(path)
			if _, unreadable := errors.AsType[*os.PathError](err); unreadable {
				return nil, err
			} else if err != nil {
				// The parser's message quotes the line, which may hold the token.
				path, _ = filepath.Abs(path)
				return nil, fmt.Errorf("%s has the name of a settings file, but a line that is not NAME=value; correct or move it", path)
			}
			for name, value := range read {
				values[strings.ToUpper(name)] = value
			}
			return values, nil
		}
	}
	return values, nil
}

func (s netboxSettings) backend(r *runner) (*netboxapi.Client, error) {
	https, err := strconv.ParseBool(strings.ToLower(s.HTTPS))
	if err != nil {
		return nil, fmt.Errorf("HTTPS_ENABLE is %q, and must be true or false", s.HTTPS)
	}
	if !https && !strings.Contains(s.Host, "://") {
		s.Host = "http://" + s.Host
	}
	config, err := transport.TrustFile("CA_CERT", s.CACert)
	if err != nil {
		return nil, err
	}
	return netboxapi.New(s.Host, s.Token, netboxapi.Options{TLS: config, WrapTransport: r.toBackend("netbox")})
}

// nextCheck returns nil without a schedule. All resources get the same random
// delay for one scheduled time, so that they share requests.
func (s netboxSettings) nextCheck() (func(time.Time) time.Time, error) {
	jitter, err := time.ParseDuration(s.Jitter)
	if err != nil || jitter < 0 {
		return nil, fmt.Errorf("RECONCILE_JITTER is %q, and must be a duration such as 30m", s.Jitter)
	}
	if s.Schedule == "" || strings.EqualFold(s.Schedule, "off") {
		return nil, nil
	}
	schedule, err := cron.ParseStandard(s.Schedule)
	if err != nil {
		return nil, fmt.Errorf("RECONCILE_SCHEDULE is %q: %w", s.Schedule, err)
	}
	seed := maphash.MakeSeed()
	return func(now time.Time) time.Time {
		next := schedule.Next(now)
		if next.IsZero() || jitter == 0 {
			return next
		}
		return next.Add(time.Duration(maphash.Comparable(seed, next.Unix()) % uint64(jitter)))
	}, nil
}
