// Package openstacklab arranges a project on a real Keystone and Neutron with
// the methods that neutrontest has, so that one test or load runs on both.
//
// It cleans nothing up: point it only at the servers of .ci/openstack.
package openstacklab

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/netclaim/netclaim/floatingip"
)

// A Cloud is a [Project] or a neutrontest.Server, which documents the methods.
// A Project adds a suffix to the names of networks, so use the returned ones.
type Cloud interface {
	Environ() []string
	Getenv(name string) string
	AddExternalNetwork(name string, cidrs ...string) floatingip.Network
	AddNetwork(name string, cidrs ...string) floatingip.Network
	Share(external floatingip.Network)
	AddRouter(external, private floatingip.Network)
	AddPort(private floatingip.Network, server string, fixedIPs ...string) floatingip.Port
	DeletePort(id string)
	SetQuota(limit int)
}

// A Project is a new project with one member and no quota. Its methods panic if
// a request fails.
type Project struct {
	ID, AuthURL, NeutronURL string

	name, userID, password string
	// admin and member are tokens.
	admin, member string
}

// Available reports whether OPENSTACK_TEST_URL names a Keystone.
func Available() bool { return os.Getenv("OPENSTACK_TEST_URL") != "" }

// Require returns a new project. Without servers it skips the test, unless
// NETCLAIM_REAL is 1.
func Require(t testing.TB) *Project {
	t.Helper()
	if !Available() {
		end := t.Skip
		if os.Getenv("NETCLAIM_REAL") == "1" {
			end = t.Fatal
		}
		end(`this needs Keystone and Neutron; on Debian, run: eval "$(.ci/openstack start)"`)
	}
	return New()
}

type object = map[string]any

type resource struct{ ID string }

// New makes a project as the administrator whose password is in
// OPENSTACK_TEST_PASSWORD.
func New() *Project {
	p := &Project{AuthURL: os.Getenv("OPENSTACK_TEST_URL"), name: strings.ToLower(rand.Text()[:8]), password: rand.Text()}
	p.admin = p.login("admin", os.Getenv("OPENSTACK_TEST_PASSWORD"))
	p.ID = create[resource](p.admin, p.AuthURL+"/projects", "project", object{"name": p.name, "domain_id": "default"}).ID
	p.userID = create[resource](p.admin, p.AuthURL+"/users", "user", object{"name": p.name, "domain_id": "default", "password": p.password}).ID
	var found struct{ Roles []resource }
	call(p.admin, http.MethodGet, p.AuthURL+"/roles?name=member", nil, &found)
	call(p.admin, http.MethodPut, fmt.Sprintf("%s/projects/%s/users/%s/roles/%s", p.AuthURL, p.ID, p.userID, found.Roles[0].ID), nil, nil)
	p.member = p.login(p.name, p.password)
	call(p.admin, http.MethodPut, p.url("quotas/"+p.ID), object{"quota": object{"floatingip": -1, "port": -1}}, nil)
	return p
}

// login returns a token for the project that has the user's name.
func (p *Project) login(name, password string) string {
	domain := object{"id": "default"}
	var reply struct {
		Token struct {
			Catalog []struct {
				Type      string
				Endpoints []struct{ URL string }
			}
		}
	}
	header := call("", http.MethodPost, p.AuthURL+"/auth/tokens", object{"auth": object{
		"identity": object{"methods": []string{"password"}, "password": object{"user": object{"name": name, "domain": domain, "password": password}}},
		"scope":    object{"project": object{"name": name, "domain": domain}},
	}}, &reply)
	for _, service := range reply.Token.Catalog {
		if service.Type == "network" {
			p.NeutronURL = service.Endpoints[0].URL
		}
	}
	return header.Get("X-Subject-Token")
}

// Environ implements [Cloud].
func (p *Project) Environ() []string {
	return []string{
		"OS_AUTH_URL=" + p.AuthURL, "OS_REGION_NAME=RegionOne", "OS_DOMAIN_NAME=Default",
		"OS_PROJECT_NAME=" + p.name, "OS_USERNAME=" + p.name, "OS_PASSWORD=" + p.password,
	}
}

// Getenv implements [Cloud].
func (p *Project) Getenv(name string) string { return Getenv(p.Environ()...)(name) }

// Getenv returns a function that reads variables written as NAME=value, of
// which later ones win.
func Getenv(variables ...string) func(string) string {
	values := map[string]string{}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		values[name] = value
	}
	return func(name string) string { return values[name] }
}

// AddCredential makes an application credential for the member.
func (p *Project) AddCredential(name, secret string) (id string) {
	url := fmt.Sprintf("%s/users/%s/application_credentials", p.AuthURL, p.userID)
	return create[resource](p.member, url, "application_credential", object{"name": name, "secret": secret}).ID
}

func create[T any](token, url, kind string, fields object) T {
	var reply map[string]T
	call(token, http.MethodPost, url, object{kind: fields}, &reply)
	return reply[kind]
}

var client = http.Client{Timeout: 5 * time.Minute}

func call(token, method, url string, body, into any) http.Header {
	check := func(err error) {
		if err != nil {
			panic(fmt.Errorf("%s %s: %w", method, url, err))
		}
	}
	var data bytes.Buffer
	if body != nil {
		check(json.NewEncoder(&data).Encode(body))
	}
	request, err := http.NewRequest(method, url, &data)
	check(err)
	request.Header = http.Header{"X-Auth-Token": {token}, "Content-Type": {"application/json"}}
	reply, err := client.Do(request)
	check(err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if check(err); reply.StatusCode >= http.StatusMultipleChoices {
		check(fmt.Errorf("%s: %s", reply.Status, text))
	}
	if into != nil {
		check(json.Unmarshal(text, into))
	}
	return reply.Header
}
