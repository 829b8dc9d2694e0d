package reports

import (
	"io"
	"strings"
	"unicode/utf8"

	"github.com/turndrill/turndrill/internal/inert"
)

// style is the parameter of an ANSI colour sequence.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

func (v Verdict) style() style {
	switch v {
	case Pass:
		return green
	case Unsupported:
		return dim
	case KnownFailing, Inconclusive:
		return yellow
	}
	return red
}

// span is a run of text in one style.
type span struct {
	text  string
	style style
}

func plain(text string) span { return span{text: text} }

// terminal builds text for a terminal or a CI log. Everything goes through line, which makes it inert.
type terminal struct {
	text  strings.Builder
	color bool
}

func (t *terminal) line(spans ...span) {
	var bare, painted strings.Builder
	for _, s := range spans {
		text := inert.Line(s.text)
		bare.WriteString(text)
		if s.style != "" && text != "" {
			text = "\x1b[" + string(s.style) + "m" + text + "\x1b[0m"
		}
		painted.WriteString(text)
	}
	// A line that had to be defused loses its colour: the command may span two styles.
	line := inert.Log(bare.String())
	if t.color && line == bare.String() {
		line = painted.String()
	}
	t.text.WriteString(strings.TrimRight(line, " ") + "\n")
}

// flush writes once, so that output from cases that end together does not interleave.
func (t *terminal) flush(w io.Writer) { _, _ = io.WriteString(w, t.text.String()) }

func width(text string) int { return utf8.RuneCountInString(inert.Line(text)) }

func pad(text string, to int) string { return text + strings.Repeat(" ", max(0, to-width(text))) }
