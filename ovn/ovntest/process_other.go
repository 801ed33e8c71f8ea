//go:build !linux

package ovntest

import (
	"errors"
	"os/exec"
)

func endWithParent(*exec.Cmd) {}

func (*process) freeze() (thaw func() error, err error) { return nil, errors.ErrUnsupported }
