package main

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxRounds = 9
	runLimit  = 300 * time.Millisecond // a slower run is cut short
	totalTime = time.Second            // with set-up; after this a contender sits out
)

// A trial is one run that is set up and ready to time.
type trial struct {
	steps  int
	ops    int // in all steps together
	step   func(i int)
	verify func() // may be nil
}

type result struct {
	nanos, allocs float64 // per operation
	cutShort      bool
}

// cpuTime includes the garbage collector, and leaves out other processes.
func cpuTime() time.Duration {
	var now unix.Timespec
	check(unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now))
	return time.Duration(now.Nano())
}

func memStats() (stats runtime.MemStats) {
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats
}

func (t trial) time(limit time.Duration) result {
	mallocs := memStats().Mallocs
	start, done := cpuTime(), 0
	var spent time.Duration
	// Reading the clock is a system call, so do it ever less often.
	for done < t.steps && spent < limit {
		for end := min(2*done+1, t.steps); done < end; done++ {
			t.step(done)
		}
		spent = cpuTime() - start
	}
	mallocs = memStats().Mallocs - mallocs
	if t.verify != nil {
		t.verify()
	}
	ops := float64(t.ops) * float64(done) / float64(t.steps)
	return result{float64(spent) / ops, float64(mallocs) / ops, done < t.steps}
}

// race returns the best run of each set-up. They take turns, so that a busy
// spell on the machine hits all alike.
func race(limit time.Duration, setUps ...func() trial) []result {
	best, spent := make([]result, len(setUps)), make([]time.Duration, len(setUps))
	for round := range maxRounds {
		for i, setUp := range setUps {
			if spent[i] > totalTime {
				continue
			}
			start := cpuTime()
			if r := setUp().time(limit); round == 0 || r.nanos < best[i].nanos {
				best[i] = r
			}
			spent[i] += cpuTime() - start
		}
	}
	return best
}
