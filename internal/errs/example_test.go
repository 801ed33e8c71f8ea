package errs_test

import (
	"fmt"
	"io/fs"

	"github.com/netclaim/netclaim/internal/errs"
)

func ExampleNew() {
	err := errs.New(fs.ErrNotExist, "there is no pool %q", "web")
	fmt.Println(err, errs.IsAny(err, fs.ErrExist, fs.ErrNotExist), errs.IsAny(err, fs.ErrExist))
	// Output: there is no pool "web" true false
}
