package neutron_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/netclaim/netclaim/floatingip/neutron"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
	"github.com/netclaim/netclaim/internal/openstacklab"
	"github.com/netclaim/netclaim/internal/testkit"
)

// TestMain hides the user's own settings, some of which gophercloud would read.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OS_") {
			os.Unsetenv(name)
		}
	}
	m.Run()
}

func login(t *testing.T, env ...string) error {
	config, err := neutron.FromEnv(openstacklab.Getenv(env...))
	if err != nil {
		return err
	}
	client, err := neutron.New(config)
	if err != nil {
		return err
	}
	return client.Login(t.Context())
}

func write(t *testing.T, dir, name, content string) string {
	path := filepath.Join(dir, name)
	testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestVariablesAsPeopleSetThem(t *testing.T) {
	sim := neutrontest.NewServer(neutrontest.Options{})
	defer sim.Close()
	const secret = "OS_APPLICATION_CREDENTIAL_SECRET=" + neutrontest.CredentialSecret
	for _, env := range [][]string{
		{"OS_PASSWORD=" + neutrontest.Password + "\r\n", "OS_USERNAME= alice\n", "OS_AUTH_URL=" + sim.AuthURL() + "/ ", "OS_INTERFACE=publicURL"},
		{"OS_AUTH_URL=" + strings.TrimSuffix(sim.AuthURL(), "/v3"), "OS_REGION_NAME="},
		{"OS_PROJECT_NAME=", "OS_TENANT_NAME=demo"},
		{"OS_TENANT_NAME=overridden"},
		{"OS_DOMAIN_NAME=", "OS_USER_DOMAIN_NAME=Default"},
		{"OS_DOMAIN_NAME=", "OS_PROJECT_DOMAIN_ID=default"},
		{"OS_DOMAIN_NAME=overridden", "OS_USER_DOMAIN_NAME=Default", "OS_PROJECT_DOMAIN_NAME=Default"},
		{"OS_PROJECT_ID=" + neutrontest.ProjectID, "OS_USERID=" + neutrontest.UserID, "OS_DOMAIN_ID=default"},
		{"OS_APPLICATION_CREDENTIAL_ID=" + neutrontest.CredentialID, secret + "\n", "OS_PASSWORD=left over"},
		{"OS_APPLICATION_CREDENTIAL_NAME=" + neutrontest.CredentialName, secret, "OS_USERID=" + neutrontest.UserID},
	} {
		if err := login(t, append(sim.Environ(), env...)...); err != nil {
			t.Errorf("%q: %v", env, err)
		}
	}
	for variable, want := range map[string]string{
		"OS_AUTH_URL=":                         "OS_CLOUD",
		"OS_AUTH_URL=keystone:5000":            "OS_AUTH_URL",
		"OS_AUTH_URL=http://a:hunter2@[::1]/":  "OS_AUTH_URL",
		"OS_USERNAME=":                         "OS_USERNAME",
		"OS_PASSWORD=":                         "OS_PASSWORD",
		"OS_PASSWORD=hunter2":                  "credentials are not accepted",
		"OS_PROJECT_NAME=":                     "OS_PROJECT_NAME",
		"OS_DOMAIN_NAME=":                      "OS_USER_DOMAIN_NAME",
		"OS_APPLICATION_CREDENTIAL_ID=x":       "OS_APPLICATION_CREDENTIAL_SECRET",
		"OS_INTERFACE=private":                 `"private"`,
		"OS_INTERFACE=internal":                "catalog has no Neutron",
		"OS_CACERT=missing.pem":                "OS_CACERT: open missing.pem",
		"OS_KEY=-----BEGIN KEY-----\nhunter2.": "OS_CERT and OS_KEY",
	} {
		err := login(t, append(sim.Environ(), variable)...)
		if testkit.Fails(t, err, nil, want); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("the secret is in: %v", err)
		}
	}
}

func TestCloudsYAML(t *testing.T) {
	sim := neutrontest.NewServer(neutrontest.Options{TLS: true})
	defer sim.Close()
	dir := t.TempDir()
	file := strings.NewReplacer("URL", sim.AuthURL(), "CA", write(t, dir, "ca.pem", string(sim.CACert)), "\n", "\r\n").Replace("\ufeff" + `clouds:
  horizon:
    auth: {auth_url: URL, username: alice, project_id: ` + neutrontest.ProjectID + `, project_name: demo, user_domain_name: Default}
    region_name: RegionOne
    interface: public
    cacert: CA
  split:
    auth: {auth_url: URL, username: alice, project_name: demo, user_domain_id: default}
    verify: false
  application:
    auth_type: v3applicationcredential
    auth: {auth_url: URL, application_credential_id: ` + neutrontest.CredentialID + `, application_credential_secret: ` + neutrontest.CredentialSecret + `}
    cacert: CA
  token:
    auth: {auth_url: URL, token: abc}
`)
	write(t, dir, "secure.yaml", "clouds: {split: {auth: {password: "+neutrontest.Password+"}}}")
	path := "OS_CLIENT_CONFIG_FILE=" + write(t, dir, "clouds.yaml", file)
	testkit.Must(t, login(t, path, "OS_CLOUD=horizon\n", "OS_PASSWORD="+neutrontest.Password))
	testkit.Must(t, login(t, path, "OS_CLOUD=split"))
	testkit.Must(t, login(t, path, "OS_CLOUD=application"))
	testkit.Fails(t, login(t, path, "OS_CLOUD=horizon"), nil, "(password)")
	testkit.Fails(t, login(t, path, "OS_CLOUD=split", "OS_INTERFACE=internalURL"), nil, "catalog has no Neutron")
	testkit.Fails(t, login(t, path, "OS_CLOUD=split", "OS_INTERFACE=private"), nil, `"private"`)
	testkit.Fails(t, login(t, path, "OS_CLOUD=token"), nil, "cannot be renewed")
	testkit.Fails(t, login(t, path, "OS_CLOUD=nope"), nil, `"nope" not found`)
	testkit.Fails(t, login(t, path+".gone", "OS_CLOUD=split"), nil, "clouds.yaml.gone")

	testkit.Fails(t, login(t, "OS_CLOUD=a", "OS_CLIENT_CONFIG_FILE="+write(t, t.TempDir(), "clouds.yaml", "")), nil, "is empty")
	for entry, want := range map[string]string{"region_name: RegionOne": "no auth section", "auth: {password: *hunter2}": "malformed", "auth: hunter2": "line 3"} {
		err := login(t, "OS_CLOUD=bad", "OS_CLIENT_CONFIG_FILE="+write(t, t.TempDir(), "clouds.yaml", "clouds:\n  bad:\n    "+entry))
		if testkit.Fails(t, err, nil, want); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("the secret is in: %v", err)
		}
	}
}

func TestTheInterfaceInCloudsYAMLIsReadLikeItsVariable(t *testing.T) {
	for _, test := range []struct{ clouds, secure, variable, want, err string }{
		{want: "public"},
		{clouds: "interface: Internal", want: "internal"},
		{clouds: "interface: ' ADMIN '", want: "admin"},
		{clouds: "endpoint_type: InternalUrl, interface: admin", want: "internal"},
		{clouds: "interface: admin", secure: "interface: Internal", want: "internal"},
		{clouds: "profile: p", want: "internal"},
		{clouds: "cloud: p, interface: Admin", want: "admin"},
		{clouds: "interface: private", variable: "Admin", want: "admin"},
		{clouds: "interface: private", err: `clouds.yaml: interface: "private" is none of`},
	} {
		dir := t.TempDir()
		write(t, dir, "secure.yaml", "clouds: {a: {"+test.secure+"}}")
		file := write(t, dir, "clouds.yaml", "clouds: {a: {auth: {auth_url: 'http://127.0.0.1:1/v3'}, "+test.clouds+"}}")
		write(t, dir, "clouds-public.yaml", "public-clouds: {p: {interface: Internal}}")
		t.Chdir(dir)
		for _, path := range []string{file, ""} {
			config, err := neutron.FromEnv(openstacklab.Getenv("OS_CLOUD=a", "OS_CLIENT_CONFIG_FILE="+path, "OS_INTERFACE="+test.variable))
			if test.err != "" {
				testkit.Fails(t, err, nil, test.err)
			} else if got := string(config.Endpoint.Availability); err != nil || got != test.want {
				t.Errorf("%+v: got %q, %v", test, got, err)
			}
		}
	}
}

func TestAKeyGivenInPlaceOfItsPathStaysOutOfTheError(t *testing.T) {
	const url = "http://127.0.0.1:1/v3"
	dir := t.TempDir()
	file, cert := write(t, dir, "clouds.yaml", "clouds: {a: {auth: {auth_url: '"+url+"'}}}"), write(t, dir, "cert.pem", "")
	for _, source := range []string{"OS_CLOUD=a", "OS_AUTH_URL=" + url} {
		for _, key := range []string{"LS0thunter2==", "-----BEGIN KEY-----\nhunter2\n"} {
			_, err := neutron.FromEnv(openstacklab.Getenv(source, "OS_CLIENT_CONFIG_FILE="+file, "OS_CERT="+cert, "OS_KEY="+key))
			if testkit.Fails(t, err, nil, "OS_KEY"); strings.Contains(fmt.Sprint(err), "hunter2") {
				t.Errorf("the secret is in: %v", err)
			}
		}
	}
}

func TestTLSIsVerifiedBothWays(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	testkit.Must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	testkit.Must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	testkit.Must(t, err)
	cert, pool := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), x509.NewCertPool()
	pool.AppendCertsFromPEM(cert)

	sim := neutrontest.NewServer(neutrontest.Options{TLS: true, ClientCAs: pool})
	defer sim.Close()
	dir, env := t.TempDir(), sim.Environ()
	testkit.Fails(t, login(t, env...), nil, "not trusted", "OS_CACERT")
	env = append(env, "OS_CACERT="+write(t, dir, "ca.pem", string(sim.CACert)))
	testkit.Fails(t, login(t, env...), nil)
	testkit.Must(t, login(t, append(env, "OS_CERT="+write(t, dir, "cert.pem", string(cert)),
		"OS_KEY="+write(t, dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))))...))
}
