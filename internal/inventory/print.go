package inventory

import (
	"fmt"
	"io"
	"math/big"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/netclaim/netclaim/internal/usage"
)

const barWidth = 20

// bar is empty only if the pool is, and full only if the pool is.
func bar(p usage.Pool) string {
	percent := 0
	if p.Size.Sign() > 0 {
		percent = int(new(big.Int).Quo(new(big.Int).Mul(p.Used, big.NewInt(100)), p.Size).Int64())
	}
	filled := min(max(percent*barWidth/100, p.Used.Sign(), 0), barWidth)
	return fmt.Sprintf("[%s%s] %3d%%", strings.Repeat("#", filled), strings.Repeat(".", barWidth-filled), percent)
}

// Print writes the pools, and then what is not Ready, as tables.
func (inv *Inventory) Print(out io.Writer) error {
	t := newTable(out)
	if inv.Incomplete {
		t.row("Only what could be read is shown.")
	}
	if len(inv.Pools) > 0 {
		t.row("KIND", "NAME", "OF", "USED", "SIZE", "USAGE")
	} else if !inv.Incomplete {
		t.row("There are no pools.")
	}
	for _, u := range inv.Pools {
		t.row(u.Kind, refOf(u).String(), u.Of, number(u.Used), number(u.Size), bar(u))
	}
	if t.row(); len(inv.NotReady) > 0 {
		t.row("NOT READY", "NAME", "REASON", "MESSAGE")
	} else if !inv.Incomplete {
		t.row("Everything is Ready.")
	}
	for _, n := range inv.NotReady {
		t.row(n.Kind, n.String(), n.Reason, n.Message)
	}
	return t.Flush()
}

// PrintHoldings writes the result of [Inventory.Whois] as a table.
func PrintHoldings(out io.Writer, holdings []Holding) error {
	t := newTable(out)
	t.row("VALUE", "KIND", "NAME", "ROLE")
	for _, h := range holdings {
		t.row(h.Value, h.Kind, h.String(), h.Role)
	}
	return t.Flush()
}

// number shortens IPv6's counts.
func number(n *big.Int) string {
	if n.BitLen() > 40 {
		return new(big.Float).SetInt(n).Text('g', 3)
	}
	return n.String()
}

type table struct{ *tabwriter.Writer }

func newTable(out io.Writer) table { return table{tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)} }

// row keeps what users wrote from breaking the table or steering the terminal.
func (t table) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = strings.Map(func(r rune) rune {
			if unicode.IsControl(r) {
				return ' '
			}
			return r
		}, cell)
	}
	fmt.Fprintln(t, strings.Join(cells, "\t"))
}
