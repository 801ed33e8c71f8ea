// Package instancename reads the name that a cluster puts into its marks.
package instancename

import (
	"errors"
	"fmt"
	"strings"
)

// Clean returns a name as it is stored. Blanks around it and letter case must
// not matter, since another name makes a stranger of all that was marked.
func Clean(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Check says why a clean name does not fit into a mark that holds it as text.
func Check(name string, longest int) error {
	switch {
	case name == "":
		return errors.New("an instance name is required")
	case len(name) > longest || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789.-_") != "":
		return fmt.Errorf("the instance %.300q must have 1 to %d letters, digits, dots, hyphens and underscores", name, longest)
	}
	return nil
}
