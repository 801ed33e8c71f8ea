package netboxapi

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/netclaim/netclaim/netbox"
)

// unreachable explains a request without a reply. It leaves out the query and
// the local port, so that a lasting fault keeps one message.
func (c *Client) unreachable(err error) error {
	if e, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errorf(netbox.ErrSetup, "the certificate of %s is not trusted; give the CA that signed it: %v", c.base, e.Err)
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return errorf(netbox.ErrSetup, "%s speaks plain HTTP; write http:// before the host", c.base)
	}
	if e, ok := errors.AsType[*net.DNSError](err); ok {
		return errorf(netbox.ErrUnavailable, "cannot reach NetBox at %s: cannot resolve %s", c.base, e.Name)
	}
	if e, ok := errors.AsType[net.Error](err); ok && e.Timeout() {
		return errorf(netbox.ErrUnavailable, "NetBox at %s did not answer in time", c.base)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return errorf(netbox.ErrUnavailable, "cannot reach NetBox at %s: %v", c.base, err)
}

func (c *Client) garbled() error {
	return errorf(netbox.ErrUnavailable, "%s sent a reply that is not NetBox's; check the address and any proxy", c.base)
}

// refusal turns an HTTP error into a typed one. NetBox has no error codes.
func (c *Client) refusal(req *http.Request, resp *http.Response, body []byte) error {
	// A proxy may repeat the request's headers.
	redact := strings.NewReplacer(c.token, "[token]").Replace
	status, text := resp.StatusCode, redact(flatten(body))
	switch {
	case status < http.StatusBadRequest:
		target := "elsewhere"
		if u, err := resp.Location(); err == nil {
			target = "to " + u.Scheme + "://" + u.Host
		}
		return errorf(netbox.ErrSetup, "%s redirects %s; give the address of NetBox itself", c.base, target)
	case status == http.StatusRequestEntityTooLarge:
		return errorf(netbox.ErrRefused, "%s refused the request as too large", c.base)
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout:
		return errorf(netbox.ErrUnavailable, "NetBox at %s is unavailable: HTTP %d %s", c.base, status, http.StatusText(status))
	case !json.Valid(body):
		return errorf(netbox.ErrSetup, "%s answered HTTP %d %s with a page that is not from NetBox's API; check the address and any proxy",
			c.base, status, http.StatusText(status))
	case status == http.StatusForbidden || status == http.StatusUnauthorized:
		if req.Method != http.MethodGet {
			return errorf(netbox.ErrUnauthorized, "NetBox does not let the token write; it may be read-only or lack a permission: %s", text)
		}
		_, path, _ := strings.Cut(req.URL.Path, "/api/")
		return errorf(netbox.ErrUnauthorized, "NetBox does not accept the token for %s: %s", path, text)
	case status == http.StatusNotFound:
		return errorf(netbox.ErrNotFound, "NetBox: %s", text)
	case status == http.StatusConflict && req.Method == http.MethodPost:
		return errorf(netbox.ErrExhausted, "NetBox: %s", text)
	}
	refused := func(text string) *netbox.Error {
		return errorf(netbox.ErrRefused, "NetBox refused the request: %s", text)
	}
	err := refused(text)
	var items []map[string]json.RawMessage
	if json.Unmarshal(body, &items) == nil {
		err.Items = make([]error, len(items))
		for i, item := range items {
			if len(item) == 0 {
				continue
			}
			e := refused(redact(flattenFields(item)))
			// NetBox chose this value itself, and then found it taken.
			if strings.Contains(req.URL.Path, "/available-") && (item["address"] != nil || item["prefix"] != nil) {
				e.Cause = netbox.ErrForeign
			}
			err.Items[i] = e
		}
	}
	return err
}

// flatten returns the texts in an error body, which nests lists and maps freely.
func flatten(body json.RawMessage) string {
	var (
		text   string
		list   []json.RawMessage
		fields map[string]json.RawMessage
	)
	switch {
	case json.Unmarshal(body, &text) == nil:
		return text
	case json.Unmarshal(body, &fields) == nil:
		return flattenFields(fields)
	case json.Unmarshal(body, &list) == nil:
		var texts []string
		for _, item := range list {
			if text := flatten(item); text != "" {
				texts = append(texts, text)
			}
		}
		return strings.Join(texts, " ")
	}
	return ""
}

func flattenFields(fields map[string]json.RawMessage) string {
	var texts []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		text := flatten(fields[name])
		if name != "detail" && name != "__all__" {
			text = name + ": " + text
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, " ")
}
