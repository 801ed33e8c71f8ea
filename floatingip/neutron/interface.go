package neutron

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/config/clouds"
	"gopkg.in/yaml.v2"
)

// availability reads the value of a setting, which may be empty.
func availability(setting, written string) (gophercloud.Availability, error) {
	switch a := gophercloud.Availability(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(written)), "url")); a {
	case "", gophercloud.AvailabilityPublic, gophercloud.AvailabilityInternal, gophercloud.AvailabilityAdmin:
		return a, nil
	}
	return "", fmt.Errorf("%s: %q is none of public, internal and admin", setting, written)
}

// availability is empty if no variable names one.
func (e environment) availability() (gophercloud.Availability, error) {
	return availability("OS_INTERFACE", e.get("INTERFACE", "ENDPOINT_TYPE"))
}

// cloudAvailability is empty if neither a variable nor the cloud's entry names
// one. gophercloud takes every spelling that it does not know for public, and
// does not tell what it read.
func (e environment) cloudAvailability() (gophercloud.Availability, error) {
	if a, err := e.availability(); a != "" || err != nil {
		return a, err
	}
	name := e.get("CLOUD")
	secure, plain := e.file("secure.yaml").Clouds[name], e.file("clouds.yaml").Clouds[name]
	profile := e.file("clouds-public.yaml").Public[cmp.Or(secure.Profile, plain.Profile, secure.Cloud, plain.Cloud)]
	return availability("OS_CLOUD: clouds.yaml: interface",
		cmp.Or(secure.EndpointType, plain.EndpointType, profile.EndpointType, secure.Interface, plain.Interface, profile.Interface))
}

type cloudsFile struct {
	Clouds map[string]clouds.Cloud `yaml:"clouds"`
	Public map[string]clouds.Cloud `yaml:"public-clouds"`
}

// file reads one from where [clouds.Parse] does, which reports the errors.
func (e environment) file(name string) (all cloudsFile) {
	home, _ := os.UserHomeDir()
	config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	paths := []string{name, filepath.Join(config, "openstack", name), filepath.Join("/etc/openstack", name)}
	if path := e.get("CLIENT_CONFIG_FILE"); path != "" && name == "clouds.yaml" {
		paths = []string{path}
	} else if path != "" && name == "secure.yaml" {
		paths = []string{filepath.Join(filepath.Dir(path), name)}
	}
	for _, path := range paths {
		if data, err := os.ReadFile(path); err == nil {
			_ = yaml.Unmarshal(data, &all)
			break
		}
	}
	return all
}
