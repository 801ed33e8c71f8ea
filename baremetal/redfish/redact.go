package redfish

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	hiddenName   = "bmc.invalid"
	hiddenSecret = "redacted"
	// minSecret spares a password so short that replacing it would garble replies.
	minSecret = 6
)

// JSON may escape a slash.
var absoluteLink = regexp.MustCompile(`https?:(?:\\?/){2}[^/\\"\s]+(\\?/redfish\\?/v1)`)

// relative takes the scheme and host off Redfish links, by whatever name the
// BMC knows itself.
func relative(data []byte) []byte {
	if !bytes.Contains(data, []byte("http")) {
		return data
	}
	return absoluteLink.ReplaceAll(data, []byte("$1"))
}

// spellings returns a password as it is and as JSON encoders write it.
func spellings(password string) (all [][]byte) {
	if len(password) < minSecret {
		return nil
	}
	escaped, _ := json.Marshal(password) // a string always encodes
	for _, quoted := range slices.Compact([]string{string(escaped), strconv.Quote(password), `"` + password + `"`}) {
		all = append(all, []byte(quoted[1:len(quoted)-1]))
	}
	return all
}

func (u *upstream) hasPassword(data []byte) bool {
	return slices.ContainsFunc(u.passwords, func(password []byte) bool { return bytes.Contains(data, password) })
}

func (u *upstream) learnName(name string) {
	u.namesMu.Lock()
	defer u.namesMu.Unlock()
	if names := *u.names.Load(); !slices.Contains(names, name) {
		u.names.Store(new(append(slices.Clip(names), name)))
	}
}

// A redactor takes a BMC's names and our secrets out of its replies.
type redactor struct {
	names   []string
	secrets [][]byte
}

func (u *upstream) redactor(hidePassword bool) redactor {
	r := redactor{names: *u.names.Load()}
	if hidePassword {
		r.secrets = slices.Clip(u.passwords)
	}
	if token := strings.TrimPrefix(u.login.Load().value, "Basic "); len(token) >= minSecret {
		r.secrets = append(r.secrets, []byte(token))
	}
	return r
}

func (r redactor) apply(data []byte) []byte {
	data = relative(data)
	for _, secret := range r.secrets {
		if bytes.Contains(data, secret) {
			data = bytes.ReplaceAll(data, secret, []byte(hiddenSecret))
		}
	}
	for _, name := range r.names {
		data = hideName(data, name)
	}
	return data
}

// hideName replaces a lower-case host, in any case, and the port after it.
func hideName(data []byte, name string) []byte {
	folded := data
	if strings.ContainsFunc(name, func(c rune) bool { return c >= 'a' }) {
		buffer := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(buffer)
		buffer.Reset()
		buffer.Write(data)
		folded = lowerASCII(buffer.Bytes())
	}
	var out []byte
	var copied int
	for end := 0; ; {
		i := bytes.Index(folded[end:], []byte(name))
		if i < 0 {
			break
		}
		start := end + i
		if end = start + len(name); !standsAlone(folded[:start], name, folded[end:]) {
			continue
		}
		if start > copied && data[start-1] == '[' && bytes.HasPrefix(data[end:], []byte("]")) {
			start, end = start-1, end+1
		}
		if port, ok := bytes.CutPrefix(data[end:], []byte(":")); ok && len(port) > 0 && isDigit(port[0]) {
			end = len(data) - len(bytes.TrimLeft(port, "0123456789"))
		}
		out, copied = append(append(out, data[copied:start]...), hiddenName...), end
	}
	if out == nil {
		return data
	}
	return append(out, data[copied:]...)
}

// lowerASCII works in place, eight bytes at a time. bytes.ToLower could change
// the length, and would double what the proxy adds to a large reply.
func lowerASCII(data []byte) []byte {
	const ones = 0x0101010101010101
	rest := data
	for ; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		low := word & (0x7f * ones)
		// In each byte, the top bit says: at least 'A', not past 'Z', and ASCII.
		upper := (low + (0x80-'A')*ones) &^ (low + (0x7f-'Z')*ones) &^ word & (0x80 * ones)
		binary.LittleEndian.PutUint64(rest, word|upper>>2)
	}
	for i, c := range rest {
		if 'A' <= c && c <= 'Z' {
			rest[i] += 'a' - 'A'
		}
	}
	return data
}

// standsAlone tells 192.0.2.1 from 192.0.2.15, and the host "bmc" from a word
// or from /Managers/bmc.
func standsAlone(before []byte, name string, after []byte) bool {
	var left, right byte
	if len(before) > 0 {
		left = before[len(before)-1]
	}
	if len(after) > 0 {
		right = after[0]
	}
	if strings.ContainsAny(name, ".:") {
		return (!isDigit(left) || !isDigit(name[0])) && !isDigit(right)
	}
	inWord := func(c byte) bool { return isDigit(c) || 'a' <= c && c <= 'z' }
	inPath := left == '/' && !bytes.HasSuffix(before, []byte("//")) && !bytes.HasSuffix(before, []byte(`/\/`))
	return !inWord(left) && !inWord(right) && !inPath
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
