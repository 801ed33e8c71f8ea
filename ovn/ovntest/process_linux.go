package ovntest

import (
	"os/exec"
	"syscall"
)

// endWithParent leaves no daemon behind when a test panics or times out.
func endWithParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

func (p *process) freeze() (thaw func() error, err error) {
	p.frozen.Store(true)
	return func() error {
		p.frozen.Store(false)
		return p.cmd.Process.Signal(syscall.SIGCONT)
	}, p.cmd.Process.Signal(syscall.SIGSTOP)
}
