package inventory

import (
	"fmt"
	"io"
	"math/big"
	"strings"
	"text/tabwriter"
	"unicode"
)

const barWidth = 20

// Share returns Used divided by Size, and 0 for an empty pool.
func (u Usage) Share() float64 {
	if u.Size.Sign() == 0 {
		return 0
	}
	share, _ := new(big.Rat).SetFrac(u.Used, u.Size).Float64()
	return share
}

// bar is empty only if the pool is, and full only if the pool is.
func (u Usage) bar() string {
	filled := min(int(u.Share()*barWidth), barWidth)
	if u.Used.Sign() > 0 {
		filled = max(filled, 1)
	}
	return fmt.Sprintf("[%s%s] %3d%%", strings.Repeat("#", filled), strings.Repeat(".", barWidth-filled), int(u.Share()*100))
}

// Print writes the pools, and then what is not Ready, as tables.
func (inv *Inventory) Print(out io.Writer) error {
	t := newTable(out)
	if len(inv.Pools) == 0 {
		t.row("There are no pools.")
	} else {
		t.row("KIND", "NAME", "OF", "USED", "SIZE", "USAGE")
	}
	for _, u := range inv.Pools {
		t.row(u.Kind, u.String(), u.Of, number(u.Used), number(u.Size), u.bar())
	}
	if t.row(); len(inv.NotReady) == 0 {
		t.row("Everything is Ready.")
	} else {
		t.row("NOT READY", "NAME", "REASON", "MESSAGE")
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
