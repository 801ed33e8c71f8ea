package controllertest

import "errors"

// Idle returns nil if the controllers have started and have nothing to do. Pass
// it to [Eventually] before asserting that nothing was written.
func (p *Process) Idle() error {
	if !p.activity.idle() {
		return errors.New("the controller does not come to rest")
	}
	return nil
}
