package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/netclaim/netclaim/internal/invariant"
)

// A replica is like a pod: whenever its process ends, it gets another.
type replica struct {
	log     *os.File
	current atomic.Pointer[process]
	// exits counts the processes that ended by themselves.
	exits atomic.Int64

	// measured is the process that before and after are about.
	measured      *process
	before, after invariant.Footprint
	leads         bool
}

// A process is one run of `netclaim run`.
type process struct {
	*os.Process
	// metrics and listens are its addresses, the second for [plan.listenFlag].
	metrics, listens string
	signalled        atomic.Bool
}

// startReplicas runs the domain's command as a user who has the shipped roles.
func (d *domain) startReplicas(ctx context.Context) error {
	kubeconfig, err := d.kubeconfig(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	d.atEnd(func() { cancel(); running.Wait() })
	for i := range d.replicas {
		r := &replica{}
		if r.log, err = os.Create(filepath.Join(d.dir, fmt.Sprintf("%s-%d.log", d.name, i))); err != nil {
			return err
		}
		d.replicas[i] = r
		running.Go(func() {
			defer r.log.Close()
			for again := true; again; again = sleep(ctx, 2*time.Second) {
				if err := d.runOnce(ctx, r, kubeconfig); err != nil {
					d.fail(d.blame(err))
				}
			}
		})
	}
	return nil
}

func (d *domain) kubeconfig(ctx context.Context) (path string, err error) {
	var roles []byte
	for _, name := range []string{"role", "leader_election", "own_namespace"} {
		role, err := os.ReadFile(filepath.Join("config/rbac", d.name, name+".yaml"))
		if err != nil && (name == "role" || !errors.Is(err, os.ErrNotExist)) {
			return "", err
		}
		roles = slices.Concat(roles, role, []byte("\n---\n"))
	}
	user, err := d.NewUser(ctx, roles)
	if err != nil {
		return "", err
	}
	data, err := user.KubeConfig()
	path = filepath.Join(d.dir, d.name+".kubeconfig")
	return path, errors.Join(err, os.WriteFile(path, data, 0o600))
}

func (d *domain) runOnce(ctx context.Context, r *replica, kubeconfig string) error {
	metrics, err1 := freeAddress()
	listens, err2 := freeAddress()
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, *binary, append([]string{
		"run", d.name, "--leader-elect", "--health-probe-bind-address=0", "--metrics-secure=false", "--metrics-bind-address=" + metrics,
	}, d.args...)...)
	if d.listenFlag != "" {
		cmd.Args = append(cmd.Args, d.listenFlag+"="+listens)
	}
	// It sees none of the user's settings.
	cmd.Env = append([]string{"KUBECONFIG=" + kubeconfig, "POD_NAMESPACE=" + d.name, "HOME=" + d.dir}, d.env...)
	cmd.Stdout, cmd.Stderr = r.log, r.log
	if err := cmd.Start(); err != nil {
		return err
	}
	p := &process{Process: cmd.Process, metrics: metrics, listens: listens}
	r.current.Store(p)
	// It ends by itself when it loses its lease, or starts without an API server.
	if _ = cmd.Wait(); !p.signalled.Load() && ctx.Err() == nil {
		r.exits.Add(1)
	}
	r.current.Store(nil)
	return nil
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// leader returns the process that says that it holds the lease, or nil.
func (d *domain) leader(ctx context.Context) *process {
	for _, r := range d.replicas {
		p := r.current.Load()
		if metrics, _ := p.scrape(ctx); metrics["leader_election_master_status"] == 1 {
			return p
		}
	}
	return nil
}

// depose kills a leader or, every fourth time, stops it as a rollout does.
func (d *domain) depose(p *process) {
	signal, count := syscall.SIGKILL, &d.kills
	if (d.kills+d.stops)%4 == 3 {
		signal, count = syscall.SIGTERM, &d.stops
	}
	if p.signalled.Store(true); p.Signal(signal) == nil {
		*count++
		log.Printf("%s: the leader is %v", d.name, signal)
	}
}

// scrape returns the process's metrics, by their names without labels.
func (p *process) scrape(ctx context.Context) (map[string]float64, error) {
	if p == nil {
		return nil, errors.New("a replica does not run")
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+p.metrics+"/metrics", nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity") // a compressor would add a MiB to the heap
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil { // its last line may be cut short
		return nil, err
	}
	metrics := map[string]float64{}
	for line := range strings.Lines(string(text)) {
		if end := strings.IndexAny(line, "{ "); end > 0 {
			metrics[line[:end]], _ = strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64) // comments give 0
		}
	}
	return metrics, nil
}

var panicked = regexp.MustCompile(`(?m)^.*(panic|fatal error:|DATA RACE).*$`)

// panics finds those in the logs, the recovered ones too.
func (d *domain) panics() (err error) {
	for _, r := range d.replicas {
		if r == nil {
			continue
		}
		text, readErr := os.ReadFile(r.log.Name())
		if err = errors.Join(err, readErr); panicked.Match(text) {
			err = errors.Join(err, fmt.Errorf("%s has: %.300s", r.log.Name(), bytes.TrimSpace(panicked.Find(text))))
		}
	}
	return err
}
