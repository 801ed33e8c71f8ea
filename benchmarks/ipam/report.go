package main

import (
	"fmt"
	"math"
	"regexp"
	"strings"
)

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func header(cells ...string) {
	fmt.Println()
	row(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

// figure rounds to three digits or so, and groups thousands.
func figure(v float64) string {
	switch {
	case v < 100:
		return fmt.Sprintf("%.1f", v)
	case v < 999.5:
		return fmt.Sprintf("%.0f", v)
	}
	unit := math.Pow(10, math.Floor(math.Log10(v))-2)
	text := fmt.Sprintf("%.0f", math.Round(v/unit)*unit)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

func (r result) String() string {
	if r.cutShort {
		return figure(r.nanos) + `\*`
	}
	return figure(r.nanos)
}

// reportWorkloads prints our time against the best peer's, then all times.
func reportWorkloads(rows, peerNames *regexp.Regexp) {
	field := []contender{netclaim}
	for _, peer := range peers {
		if peerNames.MatchString(peer.name) {
			field = append(field, peer)
		}
	}
	columns, times := []string{"Allocator"}, map[[2]string]result{}
	for _, w := range workloads {
		if !rows.MatchString(w.name) {
			continue
		}
		if len(columns) == 1 {
			header("Workload", "netclaim", "Best peer", "Its time", "Ratio", "Goal")
		}
		columns = append(columns, w.name)
		names, results := w.run(field)
		best := 0
		for i, r := range results {
			times[[2]string{names[i], w.name}] = r
			if best == 0 || r.nanos < results[best].nanos {
				best = i
			}
		}
		if best == 0 {
			row(w.name+" "+w.title, results[0].String(), "-", "-", "-", "-")
			continue
		}
		ratio, goal := results[best].nanos/results[0].nanos, fmt.Sprintf("%gx", w.goal)
		if ratio < w.goal {
			goal += ", **missed**"
		}
		row(w.name+" "+w.title, results[0].String(), names[best], results[best].String(), figure(ratio)+"x", goal)
	}
	if len(columns) > 1 && len(field) > 1 {
		reportField(field, columns, times)
	}
}

func reportField(field []contender, columns []string, times map[[2]string]result) {
	header(columns...)
	for _, c := range field {
		cells := []string{c.name}
		for _, column := range columns[1:] {
			cell := "-"
			if r, ok := times[[2]string{c.name, column}]; ok {
				cell = r.String()
			}
			cells = append(cells, cell)
		}
		row(cells...)
	}
}

// reportShapes prints how our own time grows with the size of each shape.
func reportShapes(rows *regexp.Regexp) {
	started := false
	for _, s := range shapes {
		if !rows.MatchString(s.name) {
			continue
		}
		if !started {
			header("Shape", "n = 1,000", "n = 100,000", "n = 1,000,000", "Last step", "Allocations")
			started = true
		}
		at := func(n int) func() trial { return func() trial { return s.setUp(n) } }
		r := race(10*runLimit, at(1_000), at(100_000), at(1_000_000))
		row(s.name, r[0].String(), r[1].String(), r[2].String(), figure(r[2].nanos/r[1].nanos)+"x", fmt.Sprintf("%.2f", r[2].allocs))
	}
}
