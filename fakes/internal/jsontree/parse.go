// Package jsontree indexes a JSON text in one pass. Unlike decoding into structs, that keeps each
// value's own bytes, and lets a dialect word its own errors about fields and types.
package jsontree

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/segmentio/encoding/json"
)

const (
	// MaxDepth is several times the nesting of the deepest real tool schemas.
	MaxDepth = 200
	// MaxValues keeps the index of the largest body near 70 MB.
	MaxValues = 2_000_000
)

// span is a range of bytes.
type span struct{ start, end int32 }

// quoted locates a string's content: in the tree's decoded bytes if it had escapes, else in its text.
type quoted struct {
	span
	escaped bool
}

// node is one value. Its children follow it directly, and after is the index past the last one.
type node struct {
	raw          span
	key, content quoted
	after        int32
}

type tree struct {
	text, decoded []byte
	nodes         []node
	// loneSurrogate is where the first escape of half a character ends, or zero.
	loneSurrogate int
}

type parser struct {
	*tree
	// at is the next byte of the text to read, and decodedAt the next one to write.
	at, decodedAt int
}

var trees = sync.Pool{New: func() any { return new(tree) }}

// Parse indexes text, which must not change while any value or string from it is in use.
func Parse(text []byte) (Value, error) {
	p := &parser{tree: trees.Get().(*tree)}
	p.text = text
	if err := p.value(quoted{}, 0); err != nil {
		return Value{}, err
	}
	if p.peek(); p.at < len(text) {
		return Value{}, p.unexpected()
	}
	return Value{tree: p.tree}, nil
}

// Release lets a later Parse use the index again. No value of the same text may be used after
// it, though strings and bytes taken from them stay good.
func (v Value) Release() {
	const mostKept = 1 << 15
	if v.tree != nil && cap(v.tree.nodes) <= mostKept {
		*v.tree = tree{nodes: v.tree.nodes[:0]}
		trees.Put(v.tree)
	}
}

// peek skips white space and returns the next byte, or zero at the end.
func (p *parser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// take passes over the next byte if it is c.
func (p *parser) take(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

func (p *parser) unexpected() error {
	if p.at >= len(p.text) {
		return errors.New("unexpected end of JSON")
	}
	return fmt.Errorf("invalid JSON near byte %d", p.at)
}

func (p *parser) value(key quoted, depth int) (err error) {
	if len(p.nodes) >= MaxValues {
		return fmt.Errorf("more than %d JSON values", MaxValues)
	}
	first := p.peek()
	index, start := len(p.nodes), p.at
	p.nodes = append(p.nodes, node{})
	var content quoted
	switch first {
	case '"':
		content, err = p.string()
	case '{':
		err = p.children('}', depth+1)
	case '[':
		err = p.children(']', depth+1)
	default:
		err = p.literal()
	}
	p.nodes[index] = node{span{int32(start), int32(p.at)}, key, content, int32(len(p.nodes))}
	return err
}

// literal reads a number, true, false or null.
func (p *parser) literal() error {
	token := p.text[p.at:]
	if end := strings.IndexAny(view(token), ",]} \n\t\r"); end >= 0 {
		token = token[:end]
	}
	if !json.Valid(token) {
		return p.unexpected()
	}
	p.at += len(token)
	return nil
}

func (p *parser) children(closer byte, depth int) error {
	if depth > MaxDepth {
		return fmt.Errorf("JSON nested deeper than %d levels", MaxDepth)
	}
	if p.at++; p.take(closer) {
		return nil
	}
	for {
		var key quoted
		var err error
		if closer == '}' {
			if key, err = p.key(); err != nil {
				return err
			}
		}
		if err := p.value(key, depth); err != nil || p.take(closer) {
			return err
		}
		if !p.take(',') {
			return p.unexpected()
		}
	}
}

func (p *parser) key() (quoted, error) {
	if p.peek() != '"' {
		return quoted{}, p.unexpected()
	}
	key, err := p.string()
	if err == nil && !p.take(':') {
		err = p.unexpected()
	}
	return key, err
}
