package redfish

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/stmcginnis/gofish/common"
	schema "github.com/stmcginnis/gofish/redfish"

	"github.com/netclaim/netclaim/baremetal"
)

// A leftover is something that a tenant left on a system.
type leftover struct {
	what   string
	remove func() error
	// inert means that it has no effect, and that some BMCs never let go of it.
	inert bool
}

// Reset implements [baremetal.Backend]. It writes only what differs.
func (p *Proxy) Reset(ctx context.Context, bmc baremetal.BMC) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	u := p.upstreams.acquire(bmc)
	defer p.upstreams.release(u)
	api, err := u.connect(ctx, u.do)
	if err != nil {
		return describe(err)
	}
	scope, err := discover(api, bmc.Address.System)
	if err != nil {
		return describe(err)
	}

	// One step that fails must not leave the machine running.
	found, err := findLeftovers(api, bmc.Address.System, scope)
	for _, l := range found {
		if failure := l.remove(); failure != nil && !l.inert {
			err = errors.Join(err, fmt.Errorf("%s: %w", l.what, describe(failure)))
		}
	}
	if err != nil || len(found) == 0 {
		return err
	}
	found, err = findLeftovers(api, bmc.Address.System, scope)
	for _, l := range found {
		if !l.inert {
			return fmt.Errorf("%w: %s", baremetal.ErrNotYet, l.what)
		}
	}
	return err
}

// findLeftovers returns those that it could see even if there is an error.
func findLeftovers(api common.Client, path string, scope *scope) (found []leftover, err error) {
	note := func(what string, failure error) bool {
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("reading %s: %w", what, describe(failure)))
		}
		return failure == nil
	}
	for _, drives := range scope.media {
		var mu sync.Mutex // gofish visits several at once
		listErr := common.CollectList(func(at string) {
			drive, failure := schema.GetVirtualMedia(api, at)
			mu.Lock()
			defer mu.Unlock()
			if note("a virtual drive", failure) && (drive.Inserted || drive.Image != "") {
				found = append(found, leftover{"ejecting media", func() error { return eject(drive) }, !drive.Inserted})
			}
		}, api, drives)
		note("the virtual drives", listErr)
	}

	// Where a settings object has the override, it decides the next boot.
	var decided bool
	if scope.settings != "" {
		if settings, failure := schema.GetComputerSystem(api, scope.settings); note("the system's settings", failure) {
			decided = settings.Boot.BootSourceOverrideEnabled != ""
			found = append(found, bootOverride(settings, scope.settings, false)...)
		}
	}
	system, failure := schema.GetComputerSystem(api, path)
	if !note("the system", failure) {
		return found, err
	}
	found = append(found, bootOverride(system, path, decided)...)
	if system.PowerState != schema.OffPowerState {
		found = append(found, leftover{what: "powering off", remove: func() error {
			system.DisableEtagMatch(true) // the steps before have changed it
			return system.Reset(schema.ForceOffResetType)
		}})
	}
	return found, err
}

func bootOverride(system *schema.ComputerSystem, path string, inert bool) []leftover {
	const disabled = schema.DisabledBootSourceOverrideEnabled
	if state := system.Boot.BootSourceOverrideEnabled; state == "" || state == disabled {
		return nil
	}
	return []leftover{{"clearing the boot override", func() error {
		change := object{"Boot": schema.Boot{BootSourceOverrideEnabled: disabled}}
		err := system.Patch(path, change)
		// Ejecting media changes the system's ETag on some BMCs.
		if statusOf(err) == http.StatusPreconditionFailed {
			if system, err = schema.GetComputerSystem(system.GetClient(), path); err == nil {
				err = system.Patch(path, change)
			}
		}
		return err
	}, inert}}
}

func eject(drive *schema.VirtualMedia) error {
	if drive.SupportsMediaEject {
		drive.DisableEtagMatch(true)
		return drive.EjectMedia()
	}
	return drive.Patch(drive.ODataID, object{"Image": nil, "Inserted": false})
}
