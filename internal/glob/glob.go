// Package glob matches case ids against the patterns of baselines and of --run.
//
// A pattern becomes a regular expression, so a match takes time in proportion to its length.
// Glob libraries try each alternative in turn, and a short pattern can keep them busy for hours.
package glob

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// MaxBytes is the longest pattern.
const MaxBytes = 1000

// Glob is a pattern. * and ? match within one part of an id, ** as a whole part matches any
// number of parts, {a,b} matches either, and [a-z] matches one character.
type Glob struct {
	text string
	// expression is nil for a pattern with no special character.
	expression *regexp.Regexp
}

// Compile reads a pattern.
func Compile(pattern string) (Glob, error) {
	if len(pattern) > MaxBytes {
		return Glob{}, fmt.Errorf("the glob is longer than the limit of %d bytes", MaxBytes)
	}
	if !strings.ContainsAny(pattern, `*?[{}\`) {
		return Glob{text: pattern}, nil
	}
	source, closed := translate(pattern)
	expression, err := regexp.Compile(`(?s)^(?:` + source + `)$`)
	if !closed || err != nil {
		return Glob{}, fmt.Errorf(`bad glob %q: look for an unclosed [ or {, or a \ at the end`, pattern)
	}
	return Glob{pattern, expression}, nil
}

func (g Glob) String() string { return g.text }

// Plain reports whether the pattern has no special character, and so is an id.
func (g Glob) Plain() bool { return g.expression == nil }

// Match reports whether the whole id matches.
func (g Glob) Match(id string) bool {
	if g.Plain() {
		return id == g.text
	}
	return g.expression.MatchString(id)
}

// Quote returns a pattern for id that is one word of a baseline.
func Quote(id string) string {
	var pattern strings.Builder
	for i, r := range id {
		switch {
		case strings.ContainsRune(`*?[]{}\#`, r), r == '@' && i == 0:
			pattern.WriteString(`\` + string(r))
		case unicode.IsSpace(r) || !unicode.IsPrint(r) || r == unicode.ReplacementChar:
			pattern.WriteByte('?')
		default:
			pattern.WriteRune(r)
		}
	}
	return pattern.String()
}

// token is an escaped character, a class, a run of stars with the slash that it may stand for, or a character.
var token = regexp.MustCompile(`(?s)\\.|\[[!^]?(?:\\.|[^\]\\])+\]|/\*\*$|\*\*/|\*+|.`)

func translate(pattern string) (source string, closed bool) {
	var out strings.Builder
	// groups holds, for each open {, whether it began a part of the id.
	var groups []bool
	startsPart := true
	tokens := token.FindAllString(pattern, -1)
	for i, t := range tokens {
		started, inGroup := startsPart, len(groups) > 0
		startsPart = strings.HasSuffix(t, "/")
		endsPart := i == len(tokens)-1 || inGroup && (tokens[i+1] == "," || tokens[i+1] == "}")
		switch {
		case t == `\`, t == "[", t == "}" && !inGroup:
			return "", false
		case t == "{":
			groups, startsPart = append(groups, started), started
			out.WriteString("(?:")
		case t == "," && inGroup:
			startsPart = groups[len(groups)-1]
			out.WriteString("|")
		case t == "}":
			groups = groups[:len(groups)-1]
			out.WriteString(")")
		case t == "/**":
			out.WriteString("(?:/.*)?")
		case t == "**/" && started:
			out.WriteString("(?:.*/)?")
		case t == "**/":
			out.WriteString("[^/]*/")
		case t == "**" && started && endsPart:
			out.WriteString(".*")
		case t[0] == '*':
			out.WriteString("[^/]*")
		case t == "?":
			out.WriteString("[^/]")
		case t[0] == '[':
			out.WriteString(class(t[1 : len(t)-1]))
		default:
			out.WriteString(regexp.QuoteMeta(strings.TrimPrefix(t, `\`)))
		}
	}
	return out.String(), len(groups) == 0
}

// class translates what stands between [ and ].
func class(members string) string {
	out := []byte("[")
	if members[0] == '!' || members[0] == '^' {
		out, members = append(out, "^/"...), members[1:]
	}
	escaped := false
	for _, r := range members {
		switch {
		case r == '\\' && !escaped:
			escaped = true
			continue
		case r == '-' && !escaped:
			out = append(out, '-')
		default:
			out = fmt.Appendf(out, `\x{%x}`, r)
		}
		escaped = false
	}
	return string(out) + "]"
}
