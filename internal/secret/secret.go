// Package secret masks keys, tokens and passwords in what turndrill prints and saves. It knows a
// secret by the name that it stands under, by its shape, or by having met its value before.
package secret

import (
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"slices"
	"strings"
)

// Mark begins what stands in a secret's place, as in [masked:OPENAI_API_KEY].
const Mark = "[masked:"

const (
	// shortestValue keeps a variable such as TOKEN=test from masking that word everywhere.
	shortestValue = 8
	// mostValues bounds the work that a subject can cause by printing many secrets.
	mostValues = 500
	ellipsis   = "…"
)

// Masker masks secrets. The zero value knows names and shapes, and no values yet.
type Masker struct {
	// known has the longest first, so that a secret which holds another is masked whole.
	known []known
}

type known struct{ value, name string }

// New returns a Masker that knows the secrets of an environment and a command line.
func New(environ, args []string) *Masker {
	m := &Masker{}
	for _, variable := range environ {
		if name, value, _ := strings.Cut(variable, "="); isSecretName(name) && !isPath(value) {
			m.Learn(name, strings.TrimSpace(value))
		}
		m.learnFrom(variable)
	}
	for i, arg := range args {
		if flag := secretFlag(args, i); flag != "" {
			m.Learn(flag, arg)
		}
		m.learnFrom(arg)
	}
	return m
}

// OfProcess knows the secrets of this process, which are also those that a subject is given.
func OfProcess() *Masker { return New(os.Environ(), os.Args) }

// Learn has a value masked wherever it appears, as it is or escaped for JSON or a URL.
func (m *Masker) Learn(name, value string) {
	if len(value) < shortestValue || isDummy(value) || strings.Contains(value, Mark) || len(m.known) >= mostValues {
		return
	}
	quoted, _ := json.Marshal(value) // A string always encodes.
	for _, form := range []string{value, string(quoted[1 : len(quoted)-1]), url.QueryEscape(value)} {
		if !slices.ContainsFunc(m.known, func(k known) bool { return k.value == form }) {
			m.known = append(m.known, known{form, name})
			slices.SortStableFunc(m.known, func(a, b known) int { return len(b.value) - len(a.value) })
		}
	}
}

func (m *Masker) learnFrom(text string) {
	for _, s := range find(text) {
		if value := text[s.start:s.end]; !isWord(value) {
			m.Learn(s.name, value)
		}
	}
}

// Text masks a text. Masking it again changes nothing, and JSON stays JSON.
func (m *Masker) Text(text string) string {
	spans := find(text)
	for _, k := range m.known {
		spans = k.appendSpans(spans, text)
	}
	if len(spans) == 0 {
		return text
	}
	// A known value comes before a shape at the same place, since its name says what to fill in.
	slices.Reverse(spans)
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var masked strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done && !insideMask(text, s.start) {
			masked.WriteString(text[done:s.start] + mask(s.name))
			done = s.end
		} else if s.start < done {
			done = max(done, s.end)
		}
	}
	return masked.String() + text[done:]
}

func mask(name string) string { return Mark + name + "]" }

func insideMask(text string, at int) bool {
	before := text[max(0, at-longestName-len(Mark)):at]
	opened := strings.LastIndex(before, Mark)
	return opened >= 0 && !strings.Contains(before[opened:], "]")
}

// appendSpans finds the value, and what is left of it where a text was clipped.
func (k known) appendSpans(spans []span, text string) []span {
	head := k.value[:shortestValue]
	for at := 0; ; at++ {
		skip := strings.Index(text[at:], head)
		if skip < 0 {
			break
		}
		at += skip
		end := at
		for end < len(text) && end-at < len(k.value) && text[end] == k.value[end-at] {
			end++
		}
		if end-at == len(k.value) || strings.HasPrefix(text[end:], ellipsis) {
			spans = append(spans, span{at, end, k.name})
		}
	}
	// The tail of a log may begin inside a value.
	if end := strings.Index(text[:min(len(text), len(k.value))], k.value[len(k.value)-shortestValue:]); end >= 0 &&
		strings.HasSuffix(k.value, text[:end+shortestValue]) {
		spans = append(spans, span{0, end + shortestValue, k.name})
	}
	return spans
}

// Args masks a command line. Each secret gives way to the name of what to fill in.
func (m *Masker) Args(args []string) []string {
	masked := slices.Clone(args)
	for i, arg := range args {
		if masked[i] = m.Text(arg); strings.HasPrefix(masked[i], Mark) && strings.HasSuffix(masked[i], "]") {
			continue
		}
		name, value, _ := strings.Cut(arg, "=")
		if flag := secretFlag(args, i); flag != "" {
			masked[i] = mask(flag)
		} else if plainName(name) && isSecretName(name) && canBeSecret(value) && !isPath(value) {
			// One argument is one value, whatever spaces or punctuation it holds.
			masked[i] = name + "=" + mask(strings.TrimLeft(name, "-"))
		}
	}
	return masked
}

// secretFlag names the flag whose secret value is args[i], if it is one.
func secretFlag(args []string, i int) string {
	if i == 0 || !strings.HasPrefix(args[i-1], "-") || !plainName(args[i-1]) || strings.HasPrefix(args[i], "-") {
		return ""
	}
	flag := strings.TrimLeft(args[i-1], "-")
	login := (flag == "u" || flag == "user") && strings.Contains(args[i], ":")
	if (login || isSecretName(flag)) && canBeSecret(args[i]) && !isPath(args[i]) {
		return flag
	}
	return ""
}
