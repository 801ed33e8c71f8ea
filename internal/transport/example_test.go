package transport_test

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/netclaim/netclaim/internal/transport"
)

func ExampleFunc() {
	offline := http.Client{Transport: transport.Func(func(*http.Request) (*http.Response, error) { return nil, errors.New("not sent") })}
	_, err := offline.Get("http://127.0.0.1/") //nolint:bodyclose // There is no response.
	fmt.Println(err)
	// Output: Get "http://127.0.0.1/": not sent
}
