package netbox

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// These are netbox-operator's format, to the letter: a difference would make
// each rewrite what the other wrote.
const (
	notice         = " // managed by netbox-operator, please don't edit it in Netbox unless you know what you're doing"
	shortNotice    = 30
	maxDescription = 200
	maxText        = maxDescription - shortNotice
)

// pendingComments stands in for the comments of a new object until it is
// known to have no rival. No caller has been given such an object yet, so it
// may be deleted.
const pendingComments = "netclaim has not yet confirmed this object"

// An Owner names who holds an object. Outside Kubernetes, Namespace is any
// name for a group of claims, such as that of the program.
type Owner struct {
	Namespace string
	Name      string
}

// String returns "namespace/name".
func (o Owner) String() string { return o.Namespace + "/" + o.Name }

// Describe returns the description that NetBox holds for an object of this
// owner, and whether text had to be cut to fit.
func (o Owner) Describe(text string) (description string, truncated bool) {
	full := o.String() + " // " + text
	description = cut(cut(full, maxText)+notice, maxDescription)
	return strings.TrimSpace(description), utf8.RuneCountInString(full) > maxText
}

func comments(text string) string { return strings.TrimSpace(text + notice) }

func (o Owner) namedIn(description string) bool {
	return strings.HasPrefix(description, cut(o.String()+" // ", maxText))
}

var (
	validOwner     = regexp.MustCompile(`^[^\s/]+/\S+$`)
	describedOwner = regexp.MustCompile(`^([^\s/]+/\S+) // `)
)

// ownerIn returns the owner that a managed description names, or "".
func ownerIn(description string) string {
	m := describedOwner.FindStringSubmatch(description)
	if m == nil || !strings.Contains(description, notice[:shortNotice]) {
		return ""
	}
	return m[1]
}

// cut keeps the first n code points, which is how NetBox counts.
func cut(s string, n int) string {
	for i := range s {
		if n == 0 {
			return s[:i]
		}
		n--
	}
	return s
}
