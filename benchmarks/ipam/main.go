// Command ipam times the ipam package beside other Go allocators and prints the
// results as Markdown tables. From the benchmarks folder:
//
//	go run -tags goipam ./ipam
//
// The tag adds metal-stack/go-ipam, which is slow to build because it imports
// four database drivers.
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
)

func main() {
	only := flag.String("run", "", "time only the rows whose name matches this `regexp`")
	peers := flag.String("peers", "", "time only the peers whose name matches this `regexp`")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this `file`")
	flag.Parse()
	if err := run(*only, *peers, *profile); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(rowPattern, peerPattern, profile string) error {
	rows, err := regexp.Compile(rowPattern)
	if err != nil {
		return fmt.Errorf("-run: %w", err)
	}
	peers, err := regexp.Compile(peerPattern)
	if err != nil {
		return fmt.Errorf("-peers: %w", err)
	}
	if profile != "" {
		file, err := os.Create(profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	runtime.GOMAXPROCS(1)
	fmt.Printf("%s %s/%s, nanoseconds of CPU time per operation\n", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	reportWorkloads(rows, peers)
	reportShapes(rows)
	return nil
}

// A contender that fails has no time worth reporting, so any error ends the run.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
