package redfish

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
)

type object = map[string]any

var serviceRoot = object{
	"@odata.id": root, "@odata.type": "#ServiceRoot.v1_5_0.ServiceRoot",
	"Id": "RootService", "Name": "netclaim Redfish proxy", "RedfishVersion": "1.6.0",
	"Systems": link(root + "/Systems"), "Managers": link(root + "/Managers"), "Chassis": link(root + "/Chassis"),
	"Registries": link(root + "/Registries"), "SessionService": link(sessionService),
	"Links": object{"Sessions": link(sessionsPath)},
}

func link(path string) object { return object{"@odata.id": path} }

func collection(at, kind string, paths ...string) object {
	members := []object{}
	for _, member := range paths {
		members = append(members, link(member))
	}
	return object{
		"@odata.id": at, "@odata.type": "#" + kind + "Collection." + kind + "Collection", "Name": path.Base(at),
		"Members": members, "Members@odata.count": len(members),
	}
}

// answer writes a reply of the proxy's own, and returns no refusal.
func answer(w http.ResponseWriter, status int, body object) *refusal {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
	return nil
}

// A refusal is an error as a tenant sees it. id is a message of Redfish's base registry.
type refusal struct {
	status      int
	id, message string
}

var (
	unauthorized = &refusal{http.StatusUnauthorized, "NoValidSession", "The credentials are wrong, or their lease has ended."}
	forbidden    = &refusal{http.StatusForbidden, "InsufficientPrivilege", "A lease does not allow this request."}
	malformed    = &refusal{http.StatusBadRequest, "MalformedJSON", "The body must be one JSON object."}
	tooLarge     = &refusal{http.StatusRequestEntityTooLarge, "GeneralError", fmt.Sprintf("The body may have at most %d bytes.", maxRequest)}
	lockedOut    = &refusal{http.StatusTooManyRequests, "ServiceTemporarilyUnavailable", "Too many logins have failed."}
	tooBusy      = &refusal{http.StatusTooManyRequests, "ServiceTemporarilyUnavailable", fmt.Sprintf("A lease may have %d requests in flight.", maxInFlight)}
	badGateway   = &refusal{http.StatusBadGateway, "InternalError", "The proxy cannot use the BMC; ask the administrator."}
)

func (r *refusal) write(w http.ResponseWriter) {
	switch r.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Basic realm="Redfish"`)
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", fmt.Sprint(loginPace.Seconds()))
	}
	id := "Base.1.0." + r.id
	answer(w, r.status, object{"error": object{
		"code": id, "message": r.message, "@Message.ExtendedInfo": []object{{"MessageId": id, "Message": r.message}},
	}})
}
