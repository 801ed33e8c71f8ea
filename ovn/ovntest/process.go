package ovntest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

// patience is how long a program may take to start or answer.
const patience = 90 * time.Second

// lookPath also looks where Debian puts daemons, which is on root's PATH only.
func lookPath(program string) (string, error) {
	for _, name := range []string{program, filepath.Join("/usr/sbin", program)} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w (%s is not on the PATH)", ErrNotInstalled, program)
}

// Command returns a command whose default sockets, databases and logs are in
// the server's folder, for any program of OVN or Open vSwitch.
func (s *Server) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	path, err := lookPath(program)
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Err, cmd.Dir, cmd.Env = err, s.Dir, []string{"PATH=" + os.Getenv("PATH")}
	for _, name := range []string{"RUNDIR", "LOGDIR", "DBDIR", "SYSCONFDIR"} {
		cmd.Env = append(cmd.Env, "OVS_"+name+"="+s.Dir, "OVN_"+name+"="+s.Dir)
	}
	endWithParent(cmd)
	return cmd
}

func (s *Server) run(program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var stderr bytes.Buffer
	cmd := s.Command(ctx, program, args...)
	if cmd.Err != nil {
		return "", cmd.Err
	}
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// A process is a daemon that runs in the foreground.
type process struct {
	cmd     *exec.Cmd
	logFile string
	ended   chan struct{}
	frozen  atomic.Bool
}

func (s *Server) spawn(name, program string, args ...string) (*process, error) {
	p := &process{logFile: s.path(name + ".log"), ended: make(chan struct{})}
	log, err := os.Create(p.logFile)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p.cmd = s.Command(context.Background(), program, append([]string{"-vsyslog:off", "--unixctl=" + s.path(name+".ctl")}, args...)...)
	if p.cmd.Err != nil {
		return nil, p.cmd.Err
	}
	p.cmd.Stderr = log
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() { _ = p.cmd.Wait(); close(p.ended) }() // the log says why it ended
	return p, nil
}

func (p *process) log() string {
	data, _ := os.ReadFile(p.logFile) // an unreadable log is an empty one
	return string(data)
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended by itself
	<-p.ended
}

func (p *process) await(ready func() error) error {
	if err := poll(p.ended, ready); err != nil {
		return fmt.Errorf("%s: %w; its log:\n%s", filepath.Base(p.cmd.Path), err, p.log())
	}
	return nil
}

// poll returns nil once ready does, or its error when time is up or ended closes.
func poll(ended <-chan struct{}, ready func() error) error {
	deadline := time.After(patience)
	for {
		err := ready()
		if err == nil {
			return nil
		}
		select {
		case <-time.After(5 * time.Millisecond):
		case <-ended:
			return err
		case <-deadline:
			return err
		}
	}
}
