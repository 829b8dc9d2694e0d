// Package jsontree indexes a JSON text in one pass. Unlike decoding into structs, that keeps each
// value's own bytes, and lets a dialect word its own errors about fields and types.
package jsontree

import (
	"errors"
	"fmt"

	"github.com/segmentio/encoding/json"
)

const (
	// MaxDepth is several times the nesting of the deepest real tool schemas.
	MaxDepth = 200
	// MaxValues keeps the index of the largest body near 50 MB.
	MaxValues = 2_000_000
)

// span is a range of the text.
type span struct{ start, end int32 }

// node is one value. Its children follow it directly, and after is the index past the last one.
type node struct {
	key, raw            span
	after               int32
	escaped, keyEscaped bool
}

type tree struct {
	text  []byte
	nodes []node
}

type parser struct {
	tree
	tokens *json.Tokenizer
}

// Parse indexes text, which must not change while any value or string from it is in use.
func Parse(text []byte) (Value, error) {
	const typicalValueBytes, mostPreallocated = 16, 2048
	p := &parser{tokens: json.NewTokenizer(text)}
	p.text = text
	p.nodes = make([]node, 0, min(len(text)/typicalValueBytes+4, mostPreallocated))
	if err := p.next(); err != nil {
		return Value{}, err
	}
	if err := p.value(node{}, 0); err != nil {
		return Value{}, err
	}
	if p.tokens.Next() || p.tokens.Err != nil {
		return Value{}, p.unexpected()
	}
	return Value{tree: &p.tree}, nil
}

func (p *parser) next() error {
	switch {
	case p.tokens.Next():
		return nil
	case p.tokens.Err != nil:
		return p.unexpected()
	}
	return errors.New("unexpected end of JSON")
}

func (p *parser) unexpected() error {
	return fmt.Errorf("invalid JSON near byte %d", p.token().start)
}

func (p *parser) token() span {
	end := len(p.text) - p.tokens.Remaining()
	return span{int32(end - len(p.tokens.Value)), int32(end)}
}

// value indexes the value that starts at the current token, and stops on its last token.
func (p *parser) value(n node, depth int) error {
	if len(p.nodes) >= MaxValues {
		return fmt.Errorf("more than %d JSON values", MaxValues)
	}
	at := len(p.nodes)
	n.raw, n.escaped = p.token(), p.tokens.Kind() == json.String
	p.nodes = append(p.nodes, n)
	var err error
	switch p.tokens.Delim {
	case 0:
	case '{':
		err = p.children('}', depth+1)
	case '[':
		err = p.children(']', depth+1)
	default:
		err = p.unexpected()
	}
	p.nodes[at].raw.end, p.nodes[at].after = p.token().end, int32(len(p.nodes))
	return err
}

func (p *parser) children(closer json.Delim, depth int) error {
	if depth > MaxDepth {
		return fmt.Errorf("JSON nested deeper than %d levels", MaxDepth)
	}
	if err := p.next(); err != nil || p.tokens.Delim == closer {
		return err
	}
	for {
		var child node
		if closer == '}' {
			if err := p.key(&child); err != nil {
				return err
			}
		}
		if err := p.value(child, depth); err != nil {
			return err
		}
		if err := p.next(); err != nil || p.tokens.Delim == closer {
			return err
		}
		if err := p.skip(','); err != nil {
			return err
		}
	}
}

func (p *parser) key(n *node) error {
	if !p.tokens.Value.String() {
		return p.unexpected()
	}
	n.key, n.keyEscaped = p.token(), p.tokens.Kind() == json.String
	if err := p.next(); err != nil {
		return err
	}
	return p.skip(':')
}

func (p *parser) skip(delim json.Delim) error {
	if p.tokens.Delim != delim {
		return p.unexpected()
	}
	return p.next()
}
