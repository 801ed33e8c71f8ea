package redfishtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strconv"
)

var (
	resetTypes    = []string{"On", "ForceOff", "GracefulShutdown", "GracefulRestart", "ForceRestart"}
	bootTargets   = []string{"None", "Pxe", "Cd", "Hdd", "UefiHttp"}
	bootOverrides = []string{"Disabled", "Once", "Continuous"}
)

func (s *Server) routeSystems() {
	const system = root + "/Systems/{id}"
	s.handle("GET "+root+"/Systems", func(c *call) (int, object) { return collection(c, s.ids()...) })
	s.handleSystem("GET "+system, s.system)
	s.handleSystem("POST "+system+"/Actions/ComputerSystem.Reset", s.reset)
	s.handleSystem("PATCH "+system+"/Bios/Settings", accept)
	if s.opts.SettingsObject {
		s.handleSystem("GET "+system+"/Settings", func(c *call, state *System) (int, object) {
			c.reply.Set("ETag", state.etag())
			return http.StatusOK, resource(c.URL.Path, "ComputerSystem", object{"Boot": state.boot()})
		})
		s.handleSystem("PATCH "+system+"/Settings", setBoot)
	} else {
		s.handleSystem("PATCH "+system, setBoot)
	}
	s.handleSystem("GET "+system+"/SecureBoot", func(c *call, state *System) (int, object) {
		return http.StatusOK, resource(c.URL.Path, "SecureBoot", object{"SecureBootEnable": state.SecureBoot})
	})
	s.handleSystem("PATCH "+system+"/SecureBoot", func(c *call, state *System) (int, object) {
		if c.body.SecureBootEnable == nil {
			return failure(http.StatusBadRequest, "PropertyMissing")
		}
		state.SecureBoot = *c.body.SecureBootEnable
		return http.StatusNoContent, nil
	})
}

func (s *System) etag() string {
	return fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE(fmt.Append(nil, s.On, s.BootOverride, s.BootTarget)))
}

func (s *System) boot() object {
	return object{
		"BootSourceOverrideEnabled":                        cmp.Or(s.BootOverride, "Disabled"),
		"BootSourceOverrideTarget":                         cmp.Or(s.BootTarget, "None"),
		"BootSourceOverrideTarget@Redfish.AllowableValues": bootTargets,
		"BootSourceOverrideMode":                           "UEFI",
	}
}

func (s *Server) system(c *call, state *System) (int, object) {
	at, id, power := c.URL.Path, c.PathValue("id"), "Off"
	if state.On {
		power = "On"
	}
	properties := object{
		"SystemType": "Physical", "Manufacturer": "Example", "PowerState": power, "Boot": state.boot(),
		"Status": object{"State": "Enabled", "Health": "OK"},
		"Bios":   link(at + "/Bios"), "SecureBoot": link(at + "/SecureBoot"),
		"Links": object{"ManagedBy": links(root+"/Managers", s.managerOf(id)), "Chassis": links(root+"/Chassis", id)},
		"Actions": object{"#ComputerSystem.Reset": object{
			"target": at + "/Actions/ComputerSystem.Reset", "ResetType@Redfish.AllowableValues": resetTypes,
		}},
	}
	if s.opts.MediaOnSystem {
		properties["VirtualMedia"] = link(at + "/VirtualMedia")
	}
	if s.opts.SettingsObject {
		properties["@Redfish.Settings"] = object{"SettingsObject": link(at + "/Settings")}
	}
	c.reply.Set("ETag", state.etag())
	c.reply.Set("Allow", "GET, PATCH")
	return http.StatusOK, resource(at, "ComputerSystem", properties)
}

func (s *Server) reset(c *call, state *System) (int, object) {
	if !slices.Contains(resetTypes, c.body.ResetType) {
		return failure(http.StatusBadRequest, "ActionParameterNotSupported")
	}
	off := c.body.ResetType == "ForceOff" || c.body.ResetType == "GracefulShutdown"
	if off && !state.On {
		return failure(http.StatusConflict, "NoOperation")
	}
	if state.On = !off || state.StaysOn; !s.opts.Tasks {
		return http.StatusNoContent, nil
	}
	s.tasks++
	id := strconv.Itoa(s.tasks)
	c.reply.Set("Location", root+"/TaskService/TaskMonitors/"+id)
	c.reply.Set("Retry-After", "1")
	return http.StatusAccepted, task(id)
}

func setBoot(c *call, state *System) (int, object) {
	if match := c.Header.Get("If-Match"); match != "" && match != state.etag() {
		return failure(http.StatusPreconditionFailed, "PreconditionFailed")
	}
	if c.body.Boot == nil {
		return failure(http.StatusBadRequest, "PropertyNotWritable")
	}
	override := cmp.Or(c.body.Boot.BootSourceOverrideEnabled, state.BootOverride, "Disabled")
	target := cmp.Or(c.body.Boot.BootSourceOverrideTarget, state.BootTarget, "None")
	if !slices.Contains(bootOverrides, override) || !slices.Contains(bootTargets, target) {
		return failure(http.StatusBadRequest, "PropertyValueNotInList")
	}
	if state.BootOverride, state.BootTarget = override, target; override == "Disabled" {
		state.BootOverride, state.BootTarget = "", ""
	}
	return http.StatusNoContent, nil
}

func (s *Server) routeMedia() {
	drives := root + "/Managers/{id}/VirtualMedia"
	if s.opts.MediaOnSystem {
		drives = root + "/Systems/{id}/VirtualMedia"
	}
	drive, insert, eject := drives+"/Cd", "/Actions/VirtualMedia.InsertMedia", "/Actions/VirtualMedia.EjectMedia"
	s.handleSystem("GET "+drives, func(c *call, _ *System) (int, object) { return collection(c, "Cd") })
	s.handleSystem("GET "+drive, func(c *call, state *System) (int, object) {
		at := c.URL.Path
		properties := object{"MediaTypes": []string{"CD", "DVD"}, "Image": state.Image, "Inserted": state.Image != "", "WriteProtected": true}
		if c.reply.Set("Allow", "GET, PATCH"); !s.opts.NoMediaActions {
			properties["Actions"] = object{
				"#VirtualMedia.InsertMedia": object{"target": at + insert}, "#VirtualMedia.EjectMedia": object{"target": at + eject},
			}
		}
		return http.StatusOK, resource(at, "VirtualMedia", properties)
	})
	s.handleSystem("PATCH "+drive, setImage)
	if s.opts.NoMediaActions {
		return
	}
	s.handleSystem("POST "+drive+insert, func(c *call, state *System) (int, object) {
		if state.Image != "" {
			return failure(http.StatusConflict, "ResourceInUse")
		}
		return setImage(c, state)
	})
	s.handleSystem("POST "+drive+eject, func(_ *call, state *System) (int, object) {
		state.Image = ""
		return http.StatusNoContent, nil
	})
}

func setImage(c *call, state *System) (int, object) {
	var image string // stays empty for null
	if json.Unmarshal(c.body.Image, &image) != nil {
		return failure(http.StatusBadRequest, "PropertyMissing")
	}
	state.Image = image
	return http.StatusNoContent, nil
}
