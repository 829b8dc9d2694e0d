package script

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"
	"go.yaml.in/yaml/v4"

	"github.com/turndrill/turndrill/internal/userfile"
)

// The limits on a script with its aliases expanded. A few lines of aliases can stand for gigabytes.
const (
	mostValues = 500_000
	mostBytes  = 32 << 20
	mostDepth  = 100
)

// document returns the root of a script's one document, or nil if it is empty.
func (p *parser) document(text string) *yaml.Node {
	if values, line := userfile.CountValues(text, mostValues); values > mostValues {
		p.fail(&yaml.Node{Line: line}, "over the limit of %d values", mostValues)
		return nil
	}
	loader, err := yaml.NewLoader(strings.NewReader(respellJSON(text)))
	var root *yaml.Node
	for err == nil {
		var doc yaml.Node
		if err = loader.Load(&doc); err != nil || len(doc.Content) == 0 || isNull(doc.Content[0]) {
			continue
		}
		if root != nil {
			p.fail(doc.Content[0], "a second YAML document; a script is one document")
			return nil
		}
		root = doc.Content[0]
	}
	var syntax *yaml.LoadError
	switch {
	case errors.As(err, &syntax):
		p.fail(&yaml.Node{Line: max(syntax.Mark.Line, 1)}, "not valid YAML or JSON: %s", syntaxCause(syntax, text))
	case !errors.Is(err, io.EOF):
		p.fail(&yaml.Node{Line: 1}, "not valid YAML or JSON: %v", err)
	case root != nil:
		p.expand(root, 0, new(size))
	}
	if p.err != nil {
		return nil
	}
	return root
}

func syntaxCause(e *yaml.LoadError, text string) string {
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

// respellJSON rewrites the strings of a JSON text in YAML's escapes, since YAML lacks the
// surrogate pairs that many JSON writers use. Lines stay where they are. Other text is unchanged.
func respellJSON(text string) string {
	var out strings.Builder
	done, tokens := 0, json.NewTokenizer([]byte(text))
	for tokens.Next() {
		if end := len(text) - tokens.Remaining(); tokens.Err == nil && tokens.Kind() == json.String {
			out.WriteString(text[done : end-len(tokens.Value)])
			out.WriteString(strconv.QuoteToASCII(string(tokens.String())))
			done = end
		}
	}
	if tokens.Err != nil {
		return text
	}
	return out.String() + text[done:]
}

type size struct{ values, bytes int }

// expand puts each alias's value in its place, and measures the result.
func (p *parser) expand(n *yaml.Node, depth int, total *size) {
	total.values++
	total.bytes += len(n.Value)
	switch {
	case depth > mostDepth:
		p.fail(n, "nested deeper than %d levels, or an alias holds itself", mostDepth)
	case total.values > mostValues || total.bytes > mostBytes:
		p.fail(n, "over %d values or %d MB with its aliases expanded", mostValues, mostBytes>>20)
	}
	for i := 0; i < len(n.Content) && p.err == nil; i++ {
		if n.Content[i].Kind == yaml.AliasNode {
			n.Content[i] = n.Content[i].Alias
		}
		p.expand(n.Content[i], depth+1, total)
	}
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }
