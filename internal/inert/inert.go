// Package inert keeps what a subject prints from acting on a terminal, a CI runner, a shell or a page.
package inert

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"
)

// acts reports whether r moves the cursor, reorders or hides text, or is illegal in XML.
// The two joiners are spared because emoji and several scripts need them.
func acts(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	if r == 0x200c || r == 0x200d {
		return false
	}
	return r == 0xfffe || r == 0xffff || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

// Line returns s as one line of valid UTF-8, with control characters spelt out.
func Line(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, acts) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if acts(r) {
			quoted := fmt.Sprintf("%+q", r)
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Lines splits s at its line ends and makes each part a Line, with tabs as spaces.
func Lines(s string) []string {
	s = strings.TrimRight(s, "\r\n")
	if s == "" {
		return nil
	}
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Line(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    "))
	}
	return lines
}

// Spaces removes the difference between plain spaces and the non-breaking ones that go-cmp mixes in at random.
func Spaces(s string) string { return strings.ReplaceAll(s, "\u00a0", " ") }

// Clip shortens s to at most limit characters and an ellipsis.
func Clip(s string, limit int) string {
	for at := range s {
		if limit == 0 {
			return s[:at] + "…"
		}
		limit--
	}
	return s
}

// hashCommand is obeyed anywhere in a line by GitHub (##[), Azure (##vso[) and TeamCity (##teamcity[).
var hashCommand = regexp.MustCompile(`(##\w*)\[`)

// Log defuses the commands that CI runners look for in a whole line of output.
func Log(line string) string {
	if rest := strings.TrimLeftFunc(line, unicode.IsSpace); strings.HasPrefix(rest, "::") {
		line = line[:len(line)-len(rest)] + `\` + rest
	}
	if !strings.Contains(line, "##") {
		return line
	}
	return hashCommand.ReplaceAllString(line, `$1\[`)
}

// Text makes every line of s fit for a CI log, and keeps its line ends.
func Text(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Log(Line(strings.ReplaceAll(line, "\t", "    ")))
	}
	return strings.Join(lines, "\n")
}

// Writer passes Text of what it is given to w. Each write must hold whole lines, as those of
// fmt.Fprintln and of a logger do.
func Writer(w io.Writer) io.Writer { return writer{w} }

type writer struct{ to io.Writer }

func (w writer) Write(lines []byte) (int, error) {
	if _, err := io.WriteString(w.to, Text(string(lines))); err != nil {
		return 0, err
	}
	return len(lines), nil
}

// Command quotes args for a shell, on one line that Line and Log leave alone.
func Command(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		if Line(arg) == arg && !hashCommand.MatchString(arg) {
			words[i] = shellescape.Quote(arg)
			continue
		}
		var word strings.Builder
		for _, b := range []byte(arg) {
			if b < ' ' || b > '~' || strings.IndexByte(`'\#!`, b) >= 0 {
				// Three octal digits, since shells differ on where a hexadecimal escape ends.
				fmt.Fprintf(&word, `\%03o`, b)
			} else {
				word.WriteByte(b)
			}
		}
		words[i] = "$'" + word.String() + "'"
	}
	return strings.Join(words, " ")
}

var (
	markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&$#!]")
	// A colon matters only where it begins an address or an emoji's name.
	markdownColon = regexp.MustCompile(`:[/\w+-]`)
	markdownList  = regexp.MustCompile(`^(\d*)([-+.)=])`)
	// GitHub finds mentions and bare addresses after it has resolved escapes, so these are split instead.
	markdownLink = regexp.MustCompile(`(?i)@|www`)
)

// Markdown returns s as literal inline text, safe in a table cell too.
func Markdown(s string) string {
	s = markdownSyntax.ReplaceAllString(strings.TrimSpace(Line(s)), `\$0`)
	s = markdownColon.ReplaceAllString(s, `\$0`)
	s = markdownList.ReplaceAllString(s, `$1\$2`)
	return markdownLink.ReplaceAllString(s, `$0<!-- -->`)
}

// JSON escapes the characters that encoding/json leaves raw and a terminal would act on.
// The result decodes to the same value.
func JSON(encoded []byte) []byte {
	out := make([]byte, 0, len(encoded))
	for len(encoded) > 0 {
		r, size := utf8.DecodeRune(encoded)
		if r > '~' && acts(r) {
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		} else {
			out = append(out, encoded[:size]...)
		}
		encoded = encoded[size:]
	}
	return out
}
