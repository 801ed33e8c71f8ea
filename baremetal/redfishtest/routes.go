package redfishtest

import (
	"net/http"
	"strconv"
	"strings"
)

func (s *Server) route() {
	s.mux = http.NewServeMux()
	s.handle("/", func(*call) (int, object) { return failure(http.StatusNotFound, "ResourceMissingAtURI") })
	s.handle("GET /redfish", func(*call) (int, object) { return http.StatusOK, object{"v1": root + "/"} })
	s.handle("GET "+root, s.serviceRoot)
	if !s.opts.NoSessions {
		s.handle("POST "+sessions, s.login)
		s.handle("DELETE "+sessions+"/{id}", s.logout)
	}
	s.routeSystems()
	s.routeMedia()

	s.handle("GET "+root+"/Managers", func(c *call) (int, object) {
		if s.opts.SharedManager {
			return collection(c, "1")
		}
		return collection(c, s.ids()...)
	})
	s.handleSystem("GET "+root+"/Managers/{id}", s.manager)
	s.handleSystem("POST "+root+"/Managers/{id}/Actions/Manager.Reset", accept)
	s.handle("GET "+root+"/Chassis", func(c *call) (int, object) { return collection(c, s.ids()...) })
	s.handleSystem("GET "+root+"/Chassis/{id}", func(c *call, _ *System) (int, object) {
		at := c.URL.Path
		return http.StatusOK, resource(at, "Chassis", object{"ChassisType": "RackMount", "Power": link(at + "/Power"), "Thermal": link(at + "/Thermal")})
	})
	for at, kind := range map[string]string{
		"/Chassis/{id}/Power": "Power", "/Chassis/{id}/Thermal": "Thermal", "/Systems/{id}/Bios": "Bios",
		"/AccountService": "AccountService", "/AccountService/Accounts/1": "ManagerAccount", "/UpdateService": "UpdateService",
	} {
		s.handle("GET "+root+at, func(c *call) (int, object) { return http.StatusOK, resource(c.URL.Path, kind, object{}) })
	}
	s.handle("GET "+root+"/AccountService/Accounts", func(c *call) (int, object) { return collection(c, "1") })
	s.handle("PATCH "+root+"/AccountService/Accounts/1", func(c *call) (int, object) {
		s.password = c.body.Password
		return http.StatusNoContent, nil
	})
	s.handle("GET "+root+"/Registries", func(c *call) (int, object) { return collection(c) })
	s.handle("GET "+root+"/TaskService/{kind}/{id}", func(c *call) (int, object) {
		if n, _ := strconv.Atoi(c.PathValue("id")); n < 1 || n > s.tasks {
			return failure(http.StatusNotFound, "ResourceMissingAtURI")
		}
		return http.StatusOK, task(c.PathValue("id"))
	})
}

// handleSystem serves a path whose {id} is a system's.
func (s *Server) handleSystem(pattern string, h func(*call, *System) (int, object)) {
	s.handle(pattern, func(c *call) (int, object) {
		id := c.PathValue("id")
		if s.systems[id] == nil || strings.Contains(pattern, "/Managers/") && s.managerOf(id) != id {
			return failure(http.StatusNotFound, "ResourceMissingAtURI")
		}
		return h(c, s.systems[id])
	})
}

func accept(*call, *System) (int, object) { return http.StatusNoContent, nil }

func (s *Server) ids() (ids []string) {
	for i := range s.opts.Systems {
		ids = append(ids, strconv.Itoa(i+1))
	}
	return ids
}

func (s *Server) managerOf(system string) string {
	if s.opts.SharedManager {
		return "1"
	}
	return system
}

func (s *Server) serviceRoot(*call) (int, object) {
	properties := object{"RedfishVersion": "1.11.0"}
	for _, name := range []string{"Systems", "Managers", "Chassis", "Registries", "AccountService", "UpdateService"} {
		properties[name] = link(root + "/" + name)
	}
	if !s.opts.NoSessions {
		properties["Links"] = object{"Sessions": link(sessions)}
	}
	return http.StatusOK, resource(root, "ServiceRoot", properties)
}

func (s *Server) manager(c *call, _ *System) (int, object) {
	at, served := c.URL.Path, []string{c.PathValue("id")}
	if s.opts.SharedManager {
		served = s.ids()
	}
	properties := object{
		"ManagerType": "BMC",
		"Links":       object{"ManagerForServers": links(root+"/Systems", served...)},
		"Actions":     object{"#Manager.Reset": object{"target": at + "/Actions/Manager.Reset"}},
		"Oem":         object{"Example": object{"ConsoleURL": s.URL + "/console"}},
	}
	if !s.opts.MediaOnSystem {
		properties["VirtualMedia"] = link(at + "/VirtualMedia")
	}
	return http.StatusOK, resource(at, "Manager", properties)
}

func task(id string) object {
	return resource(root+"/TaskService/Tasks/"+id, "Task", object{
		"TaskState": "Completed", "TaskStatus": "OK", "TaskMonitor": root + "/TaskService/TaskMonitors/" + id,
	})
}
