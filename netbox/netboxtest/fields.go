package netboxtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/netclaim/netclaim/netbox"
)

// A Field is the definition of a custom field.
type Field struct {
	Name string `json:"name"`
	// Type is "text" if empty. Values of "text", "integer" and "boolean"
	// fields are validated and can be filtered; others are stored as given.
	Type string `json:"type"`
	// ObjectTypes are "ipam.ipaddress", "ipam.prefix" and "ipam.iprange" if nil.
	ObjectTypes []string `json:"object_types"`
	// FilterLogic is "loose" if empty, or else "exact" or "disabled".
	FilterLogic string `json:"filter_logic"`
	// Regex is what a text must match, if set.
	Regex string `json:"validation_regex"`
}

var objectTypes = map[netbox.Kind]string{netbox.Address: "ipam.ipaddress", netbox.Prefix: "ipam.prefix", netbox.Range: "ipam.iprange"}

// SetField creates or replaces a custom field.
func (s *Server) SetField(f Field) {
	f.Type, f.FilterLogic = cmp.Or(f.Type, "text"), cmp.Or(f.FilterLogic, "loose")
	if f.ObjectTypes == nil {
		f.ObjectTypes = []string{"ipam.prefix", "ipam.iprange", "ipam.ipaddress"}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fields = append(slices.DeleteFunc(s.fields, func(old Field) bool { return old.Name == f.Name }), f)
}

// DeleteField deletes a custom field's definition.
func (s *Server) DeleteField(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fields = slices.DeleteFunc(s.fields, func(f Field) bool { return f.Name == name })
}

func (s *store) field(kind netbox.Kind, name string) (Field, bool) {
	for _, f := range s.fields {
		if f.Name == name && slices.Contains(f.ObjectTypes, objectTypes[kind]) {
			return f, true
		}
	}
	return Field{}, false
}

// validate returns what is wrong with a value, or "".
func (f Field) validate(value any) string {
	text, isText := value.(string)
	number, isNumber := value.(float64)
	_, isBool := value.(bool)
	switch {
	case value == nil || value == "":
		return ""
	case f.Type == "integer" && (!isNumber || number != math.Trunc(number)):
		return "Value must be an integer."
	case f.Type == "boolean" && !isBool:
		return "Value must be true or false."
	case f.Type == "text" && !isText:
		return "Value must be a string."
	}
	if ok, _ := regexp.MatchString("^(?:"+f.Regex+")", text); !ok {
		return fmt.Sprintf("Value must match regex '%s'", f.Regex)
	}
	return ""
}

// filter returns a test of stored values for one term of a query.
func (f Field) filter(term string) (matches func(stored any) bool, ok bool) {
	switch {
	case f.Type == "integer":
		n, err := strconv.ParseFloat(term, 64)
		return func(stored any) bool { return stored == n }, err == nil
	case f.Type == "boolean":
		return func(stored any) bool { return stored == strings.EqualFold(term, "true") }, true
	case f.Type == "text" && f.FilterLogic == "loose":
		term = strings.ToLower(term)
		return func(stored any) bool {
			text, _ := stored.(string)
			return strings.Contains(strings.ToLower(text), term)
		}, true
	}
	return func(stored any) bool { return stored == term }, true
}

func renderField(r *http.Request, index int, f Field) doc {
	id := int64(index + 1)
	return doc{
		"id": id, "url": link(r, "api/extras/custom-fields/", id), "display": f.Name, "name": f.Name,
		"object_types": f.ObjectTypes, "type": choice(f.Type), "filter_logic": choice(f.FilterLogic),
		"data_type": strings.Replace(f.Type, "text", "string", 1), "validation_regex": f.Regex,
	}
}

func (s *Server) listFields(r *http.Request) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	var names []string
	for _, f := range s.fields {
		names = append(names, f.Name)
	}
	return listNamed(s, r, names, func(i int) doc { return renderField(r, i, s.fields[i]) })
}

func (s *Server) createField(r *http.Request) reply {
	var f Field
	if json.NewDecoder(r.Body).Decode(&f) != nil || f.Name == "" {
		return reply{status: http.StatusBadRequest, body: problem("name", "This field is required.")}
	}
	s.SetField(f)
	s.mu.Lock()
	defer s.mu.Unlock()
	last := len(s.fields) - 1
	return reply{status: http.StatusCreated, body: renderField(r, last, s.fields[last])}
}
