package redfish

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// A rule lets a request through. All that the path and body decide is decided
// before a BMC is asked for the scope.
type rule struct {
	// properties are those that a write may set.
	properties []string
	// inScope, if set, must hold as well.
	inScope func(*scope) bool
}

var (
	bootProperties  = []string{"Boot", "@Redfish.SettingsApplyTime"}
	mediaProperties = []string{
		"Image", "Inserted", "WriteProtected", "MediaType", "UserName", "Password",
		"TransferMethod", "TransferProtocolType", "VerifyCertificate",
	}
	chassisParts = []string{"Power", "PowerSubsystem", "Thermal", "ThermalSubsystem", "NetworkAdapters"}
)

// ruleFor is the allow-list. It returns nil for what a lease on a system may
// never do.
func ruleFor(r *http.Request, path, system string) *rule {
	rest, ok := strings.CutPrefix(path, root+"/")
	if !ok {
		return nil
	}
	kind, rest, _ := strings.Cut(rest, "/")
	id, rest, _ := strings.Cut(rest, "/")
	part, _, _ := strings.Cut(rest, "/")
	owner := func() string { return root + "/" + kind + "/" + id }
	switch {
	case within(path, system):
		return systemRule(r, path, rest)
	case kind == "Registries" && reads(r):
		return &rule{}
	case kind == "Managers" && id != "" && rest == "" && reads(r):
		return &rule{inScope: func(s *scope) bool { return slices.Contains(s.managers, path) }}
	case kind == "Managers" && part == "VirtualMedia":
		allowed := mediaRule(r, rest)
		if allowed != nil {
			allowed.inScope = func(s *scope) bool { return slices.Contains(s.media, owner()+"/VirtualMedia") }
		}
		return allowed
	case kind == "Chassis" && id != "" && reads(r) && (rest == "" || slices.Contains(chassisParts, part)):
		return &rule{inScope: func(s *scope) bool { return slices.Contains(s.chassis, owner()) }}
	}
	return nil
}

func systemRule(r *http.Request, path, rest string) *rule {
	switch {
	case reads(r):
		return &rule{}
	case within(rest, "VirtualMedia"):
		return mediaRule(r, rest)
	case r.Method == http.MethodPost && rest == "Actions/ComputerSystem.Reset":
		return &rule{properties: []string{"ResetType"}}
	case r.Method != http.MethodPatch:
		return nil
	case rest == "":
		return &rule{properties: bootProperties}
	case rest == "SecureBoot":
		return &rule{properties: []string{"SecureBootEnable"}}
	}
	return &rule{properties: bootProperties, inScope: func(s *scope) bool { return s.settings == path }}
}

// mediaRule takes the path from "VirtualMedia" on.
func mediaRule(r *http.Request, rest string) *rule {
	_, rest, _ = strings.Cut(rest, "/")
	drive, action, _ := strings.Cut(rest, "/")
	switch {
	case reads(r) && (action == "" || strings.HasSuffix(action, "ActionInfo")):
		return &rule{}
	case r.Method == http.MethodPatch && drive != "" && action == "",
		r.Method == http.MethodPost && (action == "Actions/VirtualMedia.InsertMedia" || action == "Actions/VirtualMedia.EjectMedia"):
		return &rule{properties: mediaProperties}
	}
	return nil
}

// plain reports whether every BMC must read a path as the rules do: it has no
// dot segment, no encoded slash, and nothing that is decoded or cut off later.
func plain(path, raw string) bool {
	odd := func(c rune) bool {
		return c < ' ' || c > '~' || c == '%' || c == '\\' || c == ';' || c == '?' || c == '#'
	}
	if !strings.HasPrefix(path, "/") || strings.ContainsFunc(path, odd) || strings.Contains(strings.ToLower(raw), "%2f") {
		return false
	}
	for segment := range strings.SplitSeq(path[1:], "/") {
		if strings.Trim(segment, ". ") == "" {
			return false
		}
	}
	return true
}

var queryValue = regexp.MustCompile(`^[\w.,/:-]+$`)

// cleanQuery allows paging and $select. $expand and its kin inline resources
// that the rules never saw.
func cleanQuery(raw string) (query string, ok bool) {
	if raw == "" {
		return "", true
	}
	values, err := url.ParseQuery(raw)
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains([]string{"$top", "$skip", "$skiptoken", "$select"}, key) || !queryValue.MatchString(values.Get(key)) {
			return "", false
		}
		pairs = append(pairs, key+"="+values.Get(key))
	}
	return strings.Join(pairs, "&"), err == nil
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, *refusal) {
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge
	} else if err != nil {
		return nil, malformed
	}
	return data, nil
}

// cleanBody checks a write's properties and encodes them anew, so that the BMC
// cannot read a repeated or escaped key otherwise than we did.
func (r *rule) cleanBody(data []byte) ([]byte, *refusal) {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	var body object
	if json.Unmarshal(data, &body) != nil || body == nil {
		return nil, malformed
	}
	for name, value := range body {
		if nested, _ := value.(object); !slices.Contains(r.properties, name) || nested["Oem"] != nil {
			return nil, forbidden
		}
	}
	var clean bytes.Buffer
	encoder := json.NewEncoder(&clean)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // it came from JSON
	return clean.Bytes(), nil
}
