package floatingip

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

const (
	// maxDescription is Neutron's limit, in characters.
	maxDescription = 255
	// maxName is the longest name that a mark, or a label, holds in full.
	maxName = 63
)

// An Owner is whose an address is. It has no UID, which a restore changes.
type Owner struct {
	// Instance tells apart the clusters that share a project.
	Instance, Namespace string
	// Name is a [ShortName].
	Name string
}

// String returns "instance/namespace/name".
func (o Owner) String() string { return o.Instance + "/" + o.Namespace + "/" + o.Name }

// A Mark is what an address's description says of it, such as
//
//	[netclaim prod/default/web port=0b5e54f1-... retain]
//
// People may write anything before and after it.
type Mark struct {
	Owner
	// Set is a digest of the name of the Set that the owner belongs to.
	Set string
	// PortID is the port that the owner attached the address to. On any other
	// port, someone else has put it there.
	PortID string
	// Retain says that the address outlives its owner.
	Retain bool
}

const markPrefix = "[netclaim "

// ParseMark finds the mark in a description.
func ParseMark(description string) (m Mark, found bool) {
	m, _, _ = cutMark(description)
	return m, m.Name != ""
}

// cutMark returns the last mark and the text around it. Without a mark, all is
// before. A Set reads every mark at every pass, hence no regular expression.
func cutMark(description string) (m Mark, before, after string) {
	start := strings.LastIndex(description, markPrefix)
	if start < 0 {
		return Mark{}, description, ""
	}
	inside, after, closed := strings.Cut(description[start+len(markPrefix):], "]")
	owner, words, _ := strings.Cut(inside, " ")
	m.Instance, owner, _ = strings.Cut(owner, "/")
	if m.Namespace, m.Name, _ = strings.Cut(owner, "/"); !closed || m.Name == "" {
		m, before, after = cutMark(description[:start])
		if m.Name == "" {
			return Mark{}, description, ""
		}
		return m, before, after + description[start:]
	}
	for word := range strings.FieldsSeq(words) {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "set":
			m.Set = value
		case "port":
			m.PortID = value
		case "retain":
			m.Retain = true
		}
	}
	return m, description[:start], after
}

// shelved reports whether the address that has this mark is retained and not
// where its owner attached it. Then it may be what a predecessor left.
func (m Mark) shelved(a Address) bool {
	return m.Retain && (a.At.PortID == "" || a.At.PortID != m.PortID)
}

// String returns the form that [ParseMark] reads.
func (m Mark) String() string {
	s := markPrefix + m.Owner.String()
	if m.Set != "" {
		s += " set=" + m.Set
	}
	if m.PortID != "" {
		s += " port=" + m.PortID
	}
	if m.Retain {
		s += " retain"
	}
	return s + "]"
}

// into returns a description with the mark, and with the other text that it
// had. The end of that text gives way if both do not fit.
func (m Mark) into(description string) string {
	old, before, after := cutMark(description)
	if old == m {
		return description
	}
	mark := m.String()
	text := []rune(strings.TrimSpace(before + after))
	text = text[:max(0, min(len(text), maxDescription-len(mark)-1))]
	return strings.TrimSpace(string(text) + " " + mark)
}

// ShortName returns a resource's name as a mark or a label holds it: unchanged
// up to 63 characters, and beyond that cut and ended with a digest.
func ShortName(name string) string {
	if len(name) <= maxName {
		return name
	}
	// No resource's name has an underscore.
	return name[:maxName-1-digestLength] + "_" + digest(name)
}

const digestLength = 12

// digest is empty for the empty string.
func digest(s string) string {
	if s == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:digestLength/2])
}
