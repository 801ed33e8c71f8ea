// Package testkit has the small helpers that this module's tests share.
package testkit

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// PeerData returns a path within the folder that NETCLAIM_PEER_DATA names, or
// skips the test. The folder holds other projects' CRDs, samples and recorded
// replies, which are not ours to ship.
func PeerData(t testing.TB, path ...string) string {
	t.Helper()
	root := os.Getenv("NETCLAIM_PEER_DATA")
	if root == "" {
		t.Skip("set NETCLAIM_PEER_DATA to a folder with the peers' files; see docs/testing.md")
	}
	return filepath.Join(root, filepath.Join(path...))
}

// Skip has the tests and examples that match a pattern skipped, as well as those
// that the command line names. Call it from TestMain.
func Skip(pattern string) {
	flag.Parse()
	skip := flag.Lookup("test.skip").Value
	_ = skip.Set(strings.TrimPrefix(skip.String()+"|"+pattern, "|")) // a string flag takes any value
}

// Read returns a file's content or ends the test.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	Must(t, err)
	return data
}

// Must ends the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test if got differs from want. Nil and empty are equal.
func Equal[T any](t testing.TB, want, got T, opts ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, append(opts, cmpopts.EquateEmpty())...); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// Fails fails the test unless err has the cause, if one is given, and its
// message has all the parts.
func Fails(t testing.TB, err, cause error, parts ...string) {
	t.Helper()
	if err == nil || cause != nil && !errors.Is(err, cause) {
		t.Errorf("got error %v, want %v", err, cause)
		return
	}
	Contains(t, err.Error(), parts...)
}

// Contains fails the test unless text has all the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
