package redfish

import (
	"bytes"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
)

func TestAHostIsHiddenWhereverItStands(t *testing.T) {
	for _, test := range []struct{ name, in, want string }{
		{"192.0.2.1", `192.0.2.1,192.0.2.1:443 192.0.2.10 ip_192.0.2.1`, `*,* 192.0.2.10 ip_*`},
		{"2001:db8::1", `"https://[2001:DB8::1]:8443/x" 2001:db8::1/64`, `"https://*/x" */64`},
		{"bmc7.example", `é BMC7.Example: up, xbmc7.example`, `é *: up, x*`},
		{"bmc", `"bmc" //bmc/ /Managers/bmc openbmc bmc2`, `"*" //*/ /Managers/bmc openbmc bmc2`},
	} {
		got := hideName([]byte(test.in), test.name)
		testkit.Equal(t, test.want, string(bytes.ReplaceAll(got, []byte(hiddenName), []byte("*"))))
	}
}

func TestOnlyCapitalsAreLowered(t *testing.T) {
	for c := range 256 {
		want := byte(c)
		if 'A' <= c && c <= 'Z' {
			want += 'a' - 'A'
		}
		testkit.Equal(t, bytes.Repeat([]byte{want, 0xff}, 5), lowerASCII(bytes.Repeat([]byte{byte(c), 0xff}, 5)))
	}
}
