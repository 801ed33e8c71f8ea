// Package cloudapi has what the adapters for AWS and Azure share.
package cloudapi

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/netclaim/netclaim/egress"
)

// Cause returns the error of package egress for the status of a refusal.
func Cause(status int) error {
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return egress.ErrUnauthorized
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return egress.ErrUnavailable
	}
	return egress.ErrRefused
}

// Credentials returns the values of keys in a Secret's data, without blanks
// around them. Its error names the missing keys, and no value.
func Credentials(data map[string][]byte, keys ...string) ([]string, error) {
	var values, missing []string
	for _, key := range keys {
		value := strings.TrimSpace(string(data[key]))
		if values = append(values, value); value == "" {
			missing = append(missing, key)
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("the secret has no %s", strings.Join(missing, " and no "))
	}
	return values, nil
}
