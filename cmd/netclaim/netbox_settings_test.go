package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/netclaim/netclaim/internal/testkit"
)

func loadFile(t *testing.T, name, content string) (netboxSettings, error) {
	t.Setenv("NETBOX_HOST", "")
	t.Setenv("AUTH_TOKEN", "")
	first, second := t.TempDir(), t.TempDir()
	testkit.Must(t, os.Mkdir(filepath.Join(first, "config"), 0o700))
	testkit.Must(t, os.WriteFile(filepath.Join(second, name), []byte(content), 0o600))
	return loadNetBoxSettings(first, second)
}

func TestTheConfigFileIsReadAsPeopleSaveItAndTheEnvironmentWins(t *testing.T) {
	t.Setenv("RECONCILE_JITTER", "5m")
	for name, content := range map[string]string{
		"config":     "NETBOX_HOST=host\nAUTH_TOKEN=token\nRECONCILE_JITTER=1m\n",
		"config.env": "\ufeff# NetBox\r\nnetbox_host = host \r\n\r\nexport AUTH_TOKEN=\"token\"",
	} {
		got, err := loadFile(t, name, content)
		testkit.Must(t, err)
		testkit.Equal(t, "host token 5m", got.Host+" "+got.Token+" "+got.Jitter)
	}
}

func TestABrokenConfigFileIsNamedButNotQuoted(t *testing.T) {
	_, err := loadFile(t, "config.env", "AUTH_TOKEN secret\n")
	if testkit.Fails(t, err, nil, "config.env"); strings.Contains(err.Error(), "secret") {
		t.Error(err)
	}
}

func TestAllResourcesShareOneDelayWithinTheJitter(t *testing.T) {
	next, err := netboxSettings{Schedule: "CRON_TZ=UTC 0 3 * * *", Jitter: "1h"}.nextCheck()
	testkit.Must(t, err)
	due, delays := time.Date(2027, 1, 1, 3, 0, 0, 0, time.UTC), map[time.Duration]bool{}
	for range 20 {
		at := next(due.Add(-time.Hour))
		if at.Before(due) || !at.Before(due.Add(time.Hour)) || !at.Equal(next(due.Add(-2*time.Hour))) {
			t.Errorf("due at %v, checked at %v", due, at)
		}
		delays[at.Sub(due)], due = true, due.AddDate(0, 0, 1)
	}
	if len(delays) < 2 {
		t.Error("the delay never varies")
	}
}
