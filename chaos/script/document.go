package script

import (
	"errors"
	"io"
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
		p.fail(&yaml.Node{Line: max(syntax.Mark.Line, 1)}, "not valid YAML or JSON: %s", userfile.SyntaxCause(syntax, text))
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
