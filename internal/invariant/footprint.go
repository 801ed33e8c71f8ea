package invariant

import (
	"errors"
	"fmt"
)

// A Footprint is what a process takes up, with memory in MiB.
type Footprint struct{ Goroutines, Heap, Resident float64 }

// Flat fails if a process at rest has grown by more than idle connections,
// bounded caches and the allocator's slack account for.
func Flat(before, after Footprint) error {
	grew := func(what string, before, after, slack float64) error {
		if after > before+slack {
			return fmt.Errorf("growth: %s went from %.1f to %.1f, and may rise by %.1f", what, before, after, slack)
		}
		return nil
	}
	return errors.Join(
		grew("goroutines", before.Goroutines, after.Goroutines, 10),
		grew("MiB of live heap", before.Heap, after.Heap, 2),
		grew("MiB resident", before.Resident, after.Resident, 12),
	)
}
