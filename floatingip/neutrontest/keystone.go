package neutrontest

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"time"
)

var unauthorized = object{"error": object{"code": http.StatusUnauthorized, "title": "Unauthorized", "message": "The request needs valid credentials."}}

// A reference names a user, project or credential by ID, or by name.
type reference struct {
	ID, Name, Password, Secret string
	Domain                     struct{ ID, Name string }
	User                       *reference
}

func (r *reference) is(id, name string) bool {
	return r != nil && (r.ID == id || r.ID == "" && r.Name == name && (r.Domain.ID == DomainID || r.Domain.Name == Domain))
}

// ExpireTokens makes every token so far invalid.
func (s *Server) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.tokens)
}

func (s *Server) login(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Auth struct {
			Identity struct {
				Password   struct{ User *reference }
				Credential *reference `json:"application_credential"`
			}
			Scope struct{ Project *reference }
		}
	}
	err := json.NewDecoder(r.Body).Decode(&body)
	user, credential, project := body.Auth.Identity.Password.User, body.Auth.Identity.Credential, body.Auth.Scope.Project
	valid := user.is(UserID, Username) && user.Password == Password && project.is(ProjectID, Project)
	if credential != nil {
		// A credential has its project, and may not ask for one.
		valid = project == nil && credential.Secret == CredentialSecret &&
			(credential.ID == CredentialID || credential.Name == CredentialName && credential.User.is(UserID, Username))
	}
	if err != nil || !valid {
		reply(w, http.StatusUnauthorized, unauthorized)
		return
	}
	token := rand.Text()
	s.mu.Lock()
	s.tokens[token] = true
	s.mu.Unlock()
	w.Header().Set("X-Subject-Token", token)
	reply(w, http.StatusCreated, object{"token": object{
		"expires_at": time.Now().UTC().Add(time.Hour).Format("2006-01-02T15:04:05.000000Z"),
		"project":    object{"id": ProjectID, "name": Project},
		"user":       object{"id": UserID, "name": Username},
		"catalog": []object{{"type": "network", "name": "neutron", "endpoints": []object{
			{"interface": "public", "region": Region, "region_id": Region, "url": s.NeutronURL()},
		}}},
	}})
}
