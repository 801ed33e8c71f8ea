package controllers

import "time"

// Delay returns after how long the resource is tried again, and 0 if only a
// watch does that. It lets one outcome take over the timing of another.
func (o Outcome) Delay() time.Duration { return o.after }
