package netbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Field is the definition of a custom field.
type Field struct {
	// Type is NetBox's word: "text", "integer", "boolean" and so on.
	Type string
	// ObjectTypes are the models that have the field, such as "ipam.prefix".
	ObjectTypes []string
	// Unfiltered says that NetBox ignores filters on the field.
	Unfiltered bool
}

// ManagedFields returns what to store, in an annotation such as
// [IPManagedCustomFieldsAnnotationName], after these custom fields were written.
// With it, [WithRemovedFields] later tells which ones a user has taken out.
func ManagedFields(written map[string]string) string {
	if len(written) == 0 {
		return "{}"
	}
	return string(toJSON(written))
}

// WithRemovedFields returns the custom fields to write: wanted, plus an empty
// value, which clears it, for each field that is only in annotation, the last
// result of [ManagedFields]. Managed are the annotation's own fields. The error,
// for an annotation that cannot be read, is [ErrInvalid].
func WithRemovedFields(wanted map[string]string, annotation string) (fields, managed map[string]string, err error) {
	if annotation != "" && json.Unmarshal([]byte(annotation), &managed) != nil {
		return nil, nil, errorf(ErrInvalid, "the managed-custom-fields annotation is not a JSON object of strings; remove it")
	}
	fields = make(map[string]string, len(wanted))
	for name := range managed {
		fields[name] = ""
	}
	maps.Copy(fields, wanted)
	return fields, managed, nil
}

// field returns a custom field that objects of the kind have.
func (s Schema) field(kind Kind, name string) (Field, error) {
	f, ok := s.Fields[name]
	if !ok || !slices.Contains(f.ObjectTypes, objectTypes[kind]) {
		return f, errorf(ErrNotFound, "NetBox has no custom field %q on %s", name, objectTypes[kind])
	}
	return f, nil
}

// encode converts texts to the JSON that NetBox wants for each field.
func (s Schema) encode(kind Kind, texts map[string]string) (map[string]json.RawMessage, error) {
	values := make(map[string]json.RawMessage, len(texts)+1)
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		f, err := s.field(kind, name)
		if err != nil {
			if texts[name] == "" {
				continue // nothing to clear
			}
			return nil, err
		}
		if values[name], err = f.encode(texts[name]); err != nil {
			return nil, errorf(ErrInvalid, "custom field %q is %q, but %v", name, texts[name], err)
		}
	}
	return values, nil
}

var null = json.RawMessage("null")

// encode returns the one JSON form that all spellings of a value share.
func (f Field) encode(text string) (json.RawMessage, error) {
	word := strings.TrimSpace(text)
	if text == "" {
		return null, nil
	}
	switch f.Type {
	case "integer", "object":
		n, err := strconv.ParseInt(word, 10, 64)
		if err != nil {
			return nil, errors.New("must be an integer")
		}
		return toJSON(n), nil
	case "decimal":
		n, err := strconv.ParseFloat(word, 64)
		if err != nil || toJSON(n) == nil {
			return nil, errors.New("must be a number such as 1.5")
		}
		return toJSON(n), nil
	case "boolean":
		b, err := strconv.ParseBool(strings.ToLower(word))
		if err != nil {
			return nil, errors.New("must be true or false")
		}
		return toJSON(b), nil
	case "date":
		if _, err := time.Parse(time.DateOnly, word); err != nil {
			return nil, errors.New("must be a date such as 2027-01-31")
		}
		return toJSON(word), nil
	case "datetime":
		return encodeTime(word)
	case "select":
		return toJSON(word), nil
	case "multiselect":
		return Field{Type: "select"}.encodeList(word)
	case "multiobject":
		return Field{Type: "object"}.encodeList(word)
	}
	return toJSON(text), nil
}

// encodeTime leaves a time without a zone as it is, for NetBox does the same.
func encodeTime(word string) (json.RawMessage, error) {
	word = strings.Replace(word, " ", "T", 1)
	if t, err := time.Parse(time.RFC3339, word); err == nil {
		return toJSON(t.UTC()), nil
	}
	if _, err := time.Parse("2006-01-02T15:04:05", word); err != nil {
		return nil, errors.New("must be a time such as 2027-01-31T12:00:00Z")
	}
	return toJSON(word), nil
}

func (f Field) encodeList(text string) (json.RawMessage, error) {
	var items []json.RawMessage
	for word := range strings.SplitSeq(text, ",") {
		if word = strings.TrimSpace(word); word == "" {
			continue
		}
		item, err := f.encode(word)
		if err != nil {
			return nil, errors.New("each of its comma-separated items " + err.Error())
		}
		items = append(items, item)
	}
	slices.SortFunc(items, func(a, b json.RawMessage) int { return bytes.Compare(a, b) })
	return toJSON(items), nil
}

// holds reports whether a stored value means the same as an encoded one.
func (f Field) holds(stored, encoded json.RawMessage) bool {
	again, err := f.encode(fieldText(stored))
	return err == nil && bytes.Equal(again, encoded)
}

// fieldText returns a stored value as a user would write it.
func fieldText(stored json.RawMessage) string {
	var (
		text    string
		list    []json.RawMessage
		related Ref
	)
	switch {
	case len(stored) == 0 || json.Unmarshal(stored, &text) == nil: // also null
		return text
	case json.Unmarshal(stored, &list) == nil:
		words := make([]string, len(list))
		for i, item := range list {
			words[i] = fieldText(item)
		}
		return strings.Join(words, ",")
	case json.Unmarshal(stored, &related) == nil && related.ID != 0:
		return strconv.FormatInt(related.ID, 10)
	}
	return string(stored)
}

// toJSON returns nil for the only values that it cannot encode: NaN and infinities.
func toJSON[T any](v T) json.RawMessage {
	data, _ := json.Marshal(v)
	return data
}
