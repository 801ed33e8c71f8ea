package redfish_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/internal/testkit"
)

func under(line string) string { return strings.Replace(line, " ", " "+v1+"/", 1) }

func TestWhatIsNotAllowedNeverReachesTheBMC(t *testing.T) {
	f := setup(t, redfishtest.Options{Systems: 10})
	for _, line := range []string{
		"GET Systems/10", "GET Systems/2", "GET Systems/1/../2", "GET Systems/1/%2e%2e/2", "GET Systems/1/%252e%252e/2",
		"GET Systems/1%2F..%2F2", "GET Systems%2f1", "GET Systems/1/..;/2", "GET Systems/1/..%5c2", "GET Systems/1/..%20/2",
		"GET Systems/1/./Bios", "GET Systems/1//Bios", "GET Systems/1/%00", "GET systems/2", "GET Registries/../Systems/2",
		"GET Systems/1?$expand=.", "GET Systems/1?%24expand=*", "GET Systems?$expand=*", "GET Systems?only", "GET Systems/1?$top=1;$expand=.",
		"GET Systems/1?$select=Id%26$expand=.",
		"GET AccountService", "GET AccountService/Accounts/1", `PATCH AccountService/Accounts/1 {"Password":"mine"}`,
		"GET UpdateService", "POST UpdateService/Actions/UpdateService.SimpleUpdate {}", "POST EventService/Subscriptions {}",
		"GET CertificateService", "GET TaskService/Tasks", "GET TaskService/Tasks/1", "POST Registries {}", "POST Systems {}",
		"POST Managers/1/Actions/Manager.Reset {}", "PATCH Managers/1 {}", "GET Managers/1/EthernetInterfaces", "GET Managers/1/NetworkProtocol",
		"PATCH Chassis/1 {}", "PATCH Chassis/1/Power {}", "GET Chassis/1/LogServices",
		"DELETE Systems/1", "PUT Systems/1 {}", `PATCH Systems/1 {"AssetTag":"x"}`, `PATCH Systems/1 {"Boot":{},"Oem":{}}`,
		`PATCH Systems/1 {"boot":{}}`, `PATCH Systems/1 {"Boot":{"Oem":{}}}`, `PATCH Systems/1/Bios/Settings {"Attributes":{}}`,
		"POST Systems/1/Bios/Actions/Bios.ResetBios {}", "POST Systems/1/Storage/1/Volumes {}", "POST Systems/1/Actions/Oem/Vendor.Import {}",
		"POST Systems/1/SecureBoot/Actions/SecureBoot.ResetKeys {}", `POST Systems/2/Actions/ComputerSystem.Reset {"ResetType":"On"}`,
		"POST Managers/1/VirtualMedia/Cd/Certificates {}", `PATCH Managers/1/VirtualMedia/Cd {"Oem":{}}`, "PATCH SessionService {}",
	} {
		testkit.Contains(t, f.want(http.StatusForbidden, under(line)).body, "Base.1.0.InsufficientPrivilege")
	}
	f.want(http.StatusForbidden, "GET /console")
	f.want(http.StatusBadRequest, under(`PATCH Systems/1 {"Boot":{}} {"Oem":{}}`))
	f.want(http.StatusRequestEntityTooLarge, under(`PATCH Systems/1 {"Boot":"`+strings.Repeat("x", 64<<10)+`"}`))
	testkit.Equal(t, nil, f.bmc.Log())
}

func TestALeaseSeesItsSystemAndWhatThatLinksTo(t *testing.T) {
	f := setup(t, redfishtest.Options{Systems: 3})
	second := f.lease("b", f.bmc.BMC("2"))
	for _, kind := range []string{"/Systems", "/Managers", "/Chassis"} {
		testkit.Equal(t, []string{v1 + kind + "/2"}, second.members(v1+kind))
	}
	for _, path := range []string{
		"Systems/2/", "Systems/2/Bios", "Systems/2?$select=PowerState", "Managers/2", "Managers/2/VirtualMedia/Cd",
		"Chassis/2", "Chassis/2/Power", "Chassis/2/Thermal", "Registries",
	} {
		second.want(http.StatusOK, under("GET "+path))
	}
	second.want(http.StatusNoContent, under(`PATCH Systems/2/SecureBoot {"SecureBootEnable":true}`))
	testkit.Equal(t, true, f.bmc.System("2").SecureBoot)

	before := f.bmc.Log()
	for _, line := range []string{
		"GET Managers/1", "GET Chassis/1/Power", "GET Managers/1/VirtualMedia",
		`PATCH Managers/1/VirtualMedia/Cd {"Image":"x"}`, `PATCH Systems/2/Bios/Settings {"Boot":{}}`,
	} {
		second.want(http.StatusForbidden, under(line))
	}
	testkit.Equal(t, before, f.bmc.Log())
}

func TestTheMediaOfASharedManagerAreRefused(t *testing.T) {
	f := setup(t, redfishtest.Options{Systems: 2, SharedManager: true})
	f.want(http.StatusOK, under("GET Managers/1"))
	f.want(http.StatusForbidden, under("GET Managers/1/VirtualMedia"))
	f.want(http.StatusForbidden, under(`POST Managers/1/VirtualMedia/Cd/Actions/VirtualMedia.InsertMedia {"Image":"x"}`))
}

func TestAManagerThatNamesNoSystemsCountsAsServingAll(t *testing.T) {
	for systems, want := range map[int]int{1: http.StatusOK, 2: http.StatusForbidden} {
		f := setup(t, redfishtest.Options{Systems: systems})
		f.bmc.SetFault(answerAt(v1+"/Managers/1", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write([]byte(`{"VirtualMedia":{"@odata.id":"/redfish/v1/Managers/1/VirtualMedia/"}}`))
		}))
		f.want(want, under("GET Managers/1/VirtualMedia"))
	}
}

func TestTwoBMCsMayBothCallTheirSystem1(t *testing.T) {
	f := setup(t, redfishtest.Options{})
	other := newBMC(t, redfishtest.Options{})
	f.lease("b", other.BMC("1")).want(http.StatusNoContent, under(`POST Systems/1/Actions/ComputerSystem.Reset {"ResetType":"On"}`))
	f.want(http.StatusNoContent, under(`PATCH Managers/1/VirtualMedia/Cd {"Image":"`+image+`"}`))
	testkit.Equal(t, redfishtest.System{On: true}, other.System("1"))
	testkit.Equal(t, redfishtest.System{Image: image}, f.bmc.System("1"))
}

func TestALeaseSeesOnlyItsOwnTasks(t *testing.T) {
	f := setup(t, redfishtest.Options{Systems: 2, Tasks: true, AbsoluteLinks: true})
	got := f.want(http.StatusAccepted, under(`POST Systems/1/Actions/ComputerSystem.Reset {"ResetType":"On"}`))
	testkit.Equal(t, v1+"/TaskService/TaskMonitors/1", got.header.Get("Location"))
	testkit.Equal(t, "1", got.header.Get("Retry-After"))
	other := f.lease("b", f.bmc.BMC("2"))
	for _, path := range []string{"TaskService/TaskMonitors/1", "TaskService/Tasks/1"} {
		f.want(http.StatusOK, under("GET "+path))
		f.want(http.StatusForbidden, under("DELETE "+path))
		other.want(http.StatusForbidden, under("GET "+path))
	}
}
