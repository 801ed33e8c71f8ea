package controllertest

import (
	"testing"
	"time"
)

// Patience is how long [Eventually] waits.
const Patience = 90 * time.Second

// Eventually waits until condition returns nil, or ends the test with its last
// error.
func Eventually(t testing.TB, condition func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 5 * time.Millisecond; ; pause = min(pause*3/2, 250*time.Millisecond) {
		err := condition()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("after %v: %v", Patience, err)
		}
		time.Sleep(pause)
	}
}
