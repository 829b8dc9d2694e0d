package jsontree

import (
	"iter"
	"slices"
	"strconv"
	"unsafe"
)

// Value is one JSON value. The zero Value is an absent one, and every method accepts it.
type Value struct {
	tree *tree
	at   int32
}

// Raw returns the value's own bytes.
func (v Value) Raw() []byte {
	if v.tree == nil {
		return nil
	}
	raw := v.tree.nodes[v.at].raw
	return v.tree.text[raw.start:raw.end:raw.end]
}

// JSON returns the value's own bytes as a string.
func (v Value) JSON() string { return view(v.Raw()) }

func (v Value) first() byte {
	if v.tree == nil {
		return 'n'
	}
	return v.tree.text[v.tree.nodes[v.at].raw.start]
}

// Present reports whether the value is there and is not null.
func (v Value) Present() bool { return v.first() != 'n' }

// IsString reports whether the value is a string.
func (v Value) IsString() bool { return v.first() == '"' }

// IsNumber reports whether the value is a number.
func (v Value) IsNumber() bool { return v.first() == '-' || v.first() >= '0' && v.first() <= '9' }

// IsArray reports whether the value is an array.
func (v Value) IsArray() bool { return v.first() == '[' }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return v.first() == '{' }

// True reports whether the value is true.
func (v Value) True() bool { return v.first() == 't' }

// False reports whether the value is false, as opposed to absent.
func (v Value) False() bool { return v.first() == 'f' }

// Int returns a number's whole part, or zero for any other value.
func (v Value) Int() int {
	if !v.Present() {
		return 0
	}
	number, _ := strconv.ParseFloat(v.JSON(), 64)
	return int(max(min(number, 1<<31-1), -1<<31))
}

// Str returns a string's text, or "" for any other value.
func (v Value) Str() string {
	if !v.IsString() {
		return ""
	}
	return v.tree.content(v.tree.nodes[v.at].content)
}

// Key returns the name of a value that is a field of an object.
func (v Value) Key() string {
	if v.tree == nil {
		return ""
	}
	return v.tree.content(v.tree.nodes[v.at].key)
}

// Get returns a field of an object. Of several with one name the last counts, as in most servers.
func (v Value) Get(name string) Value {
	var found Value
	if !v.IsObject() {
		return found
	}
	nodes := v.tree.nodes
	for at, end := v.at+1, nodes[v.at].after; at < end; at = nodes[at].after {
		if key := nodes[at].key; int(key.end-key.start) == len(name) && v.tree.content(key) == name {
			found = Value{v.tree, at}
		}
	}
	return found
}

// Fields yields the fields of an object.
func (v Value) Fields() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsObject() {
			return
		}
		nodes := v.tree.nodes
		for at := v.at + 1; at < nodes[v.at].after && yield(Value{v.tree, at}); {
			at = nodes[at].after
		}
	}
}

// Items yields the elements of an array.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if !v.IsArray() {
			return
		}
		nodes := v.tree.nodes
		for i, at := 0, v.at+1; at < nodes[v.at].after && yield(i, Value{v.tree, at}); i++ {
			at = nodes[at].after
		}
	}
}

// Len counts the elements of an array.
func (v Value) Len() int {
	count := 0
	for range v.Items() {
		count++
	}
	return count
}

// Stranger returns the name of the first field that is not among the known ones.
func (v Value) Stranger(known ...string) (name string, found bool) {
	for field := range v.Fields() {
		if name := field.Key(); !slices.Contains(known, name) {
			return name, true
		}
	}
	return "", false
}

// Foreign returns the name of the first field that is among the given ones, and is not null.
func (v Value) Foreign(names ...string) (name string, found bool) {
	for field := range v.Fields() {
		if name := field.Key(); field.Present() && slices.Contains(names, name) {
			return name, true
		}
	}
	return "", false
}

// LoneSurrogate returns the offset just past the whole text's first escape of half a character, or zero.
func (v Value) LoneSurrogate() int {
	if v.tree == nil {
		return 0
	}
	return v.tree.loneSurrogate
}

func (t *tree) content(q quoted) string {
	if q.escaped {
		return view(t.decoded[q.start:q.end])
	}
	return view(t.text[q.start:q.end])
}

// view shares b's memory, which spares a copy of nearly all of a long history.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
