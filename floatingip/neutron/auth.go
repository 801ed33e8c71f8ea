package neutron

import (
	"errors"
	"net/url"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
)

// tidy checks the credentials, and drops what they say twice: gophercloud
// refuses a name beside an ID, which is what Horizon's files have.
func tidy(a gophercloud.AuthOptions) (gophercloud.AuthOptions, error) {
	a.IdentityEndpoint, a.AllowReauth, a.TokenID = strings.TrimSpace(a.IdentityEndpoint), true, ""
	if u, err := url.Parse(a.IdentityEndpoint); err != nil || u.Host == "" || u.User != nil || u.Scheme != "https" && u.Scheme != "http" {
		return a, errors.New("OS_AUTH_URL (auth_url) must be like https://keystone.example.com:5000/v3")
	}
	scope := gophercloud.AuthScope{ProjectID: a.TenantID, ProjectName: a.TenantName}
	if a.Scope != nil {
		scope = *a.Scope
	}
	// One domain serves for both the user and the project, if only one is named.
	if scope.DomainID+scope.DomainName == "" {
		scope.DomainID, scope.DomainName = a.DomainID, a.DomainName
	} else if a.DomainID+a.DomainName == "" {
		a.DomainID, a.DomainName = scope.DomainID, scope.DomainName
	}
	switch {
	case scope.TrustID != "":
	case scope.ProjectID != "":
		scope = gophercloud.AuthScope{ProjectID: scope.ProjectID}
	case scope.DomainID != "":
		scope.DomainName = ""
	}
	if a.Scope = &scope; a.UserID != "" {
		a.Username, a.DomainID, a.DomainName = "", "", ""
	} else if a.DomainID != "" {
		a.DomainName = ""
	}

	application := a.ApplicationCredentialID+a.ApplicationCredentialName != ""
	if application {
		a.Password = ""
	}
	switch {
	case application && a.ApplicationCredentialSecret == "":
		return a, errors.New("the application credential needs OS_APPLICATION_CREDENTIAL_SECRET (application_credential_secret)")
	case a.ApplicationCredentialID != "":
	case a.UserID+a.Username == "":
		return a, errors.New("set OS_USERNAME (username) or OS_APPLICATION_CREDENTIAL_ID (application_credential_id); a token alone cannot be renewed")
	case a.UserID+a.DomainID+a.DomainName == "":
		return a, errors.New("the user needs OS_USER_DOMAIN_NAME (user_domain_name), which is often Default")
	case application:
	case a.Password == "":
		return a, errors.New("the user needs OS_PASSWORD (password)")
	case scope.ProjectID+scope.ProjectName+scope.TrustID == "":
		return a, errors.New("set OS_PROJECT_NAME (project_name) or OS_PROJECT_ID (project_id)")
	case scope.ProjectName != "" && scope.DomainID+scope.DomainName == "":
		return a, errors.New("the project needs OS_PROJECT_DOMAIN_NAME (project_domain_name), which is often Default")
	}
	return a, nil
}
