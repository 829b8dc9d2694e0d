package userfile

import (
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// SyntaxCause says in plain words why a text is not valid YAML.
func SyntaxCause(e *yaml.LoadError, text string) string {
	cause := e.Message
	if e.ContextMsg != "" && e.ContextMark.Line != e.Mark.Line {
		cause += fmt.Sprintf(" (%s from line %d)", e.ContextMsg, e.ContextMark.Line)
	}
	// The parser may notice a mistake only a line or two after it.
	lines := strings.Split(text, "\n")
	end := max(0, min(e.Mark.Line, len(lines)))
	near := strings.Join(lines[max(0, end-3):end], "\n")
	for _, hint := range syntaxHints {
		if hint.sign.MatchString(near) {
			return hint.advice + " (" + cause + ")"
		}
	}
	return cause
}

// syntaxHints name the mistakes that are hard to see, or that the parser's words do not explain.
var syntaxHints = []struct {
	sign   *regexp.Regexp
	advice string
}{
	{regexp.MustCompile("(?m)^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`\x{a0}`), "a no-break space on or just above this line must be a plain space"},
	{regexp.MustCompile(`(?m)^\s*/[/*]`), "comments start with #"},
	{regexp.MustCompile(`(?m)^ *\t+[^\s"{}\[\]]`), "indent with spaces, not tabs"},
}
