package userfile

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/turndrill/turndrill/internal/nearest"
)

// mostValues is far above what a file needs, since a program's own config is a single text in it.
const mostValues = 20_000

// DecodeYAML reads a file of settings into a struct. It checks the shape first, since the library's errors speak of Go's types.
func DecodeYAML[T any](text string, into *T) error {
	if values, line := CountValues(text, mostValues); values > mostValues {
		return fmt.Errorf("line %d: over the limit of %d values", line, mostValues)
	}
	var root yaml.Node
	err := yaml.Unmarshal([]byte(text), &root)
	if syntax, ok := errors.AsType[*yaml.LoadError](err); ok && syntax.Mark.Line > 0 {
		return fmt.Errorf("line %d: not valid YAML: %s", syntax.Mark.Line, SyntaxCause(syntax, text))
	} else if err != nil {
		return fmt.Errorf("not valid YAML: %w", err)
	}
	if len(root.Content) == 0 {
		return errors.New("the file is empty")
	}
	if err := checkShape(root.Content[0], reflect.TypeFor[T](), "the file"); err != nil {
		return err
	}
	return root.Decode(into)
}

func checkShape(node *yaml.Node, want reflect.Type, name string) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	misfit := func(what string) error { return fmt.Errorf("line %d: %s must be %s", node.Line, name, what) }
	switch kind := want.Kind(); {
	case node.ShortTag() == "!!null":
	case kind == reflect.Struct || kind == reflect.Map:
		if node.Kind != yaml.MappingNode {
			return misfit("a mapping of keys to values")
		}
		return checkKeys(node, want)
	case kind == reflect.Slice:
		if node.Kind != yaml.SequenceNode {
			return misfit("a list, as in [a, b]")
		}
		for _, item := range node.Content {
			if err := checkShape(item, want.Elem(), "each item of "+name); err != nil {
				return err
			}
		}
	case node.Decode(reflect.New(want).Interface()) == nil:
	case want == reflect.TypeFor[time.Duration]():
		return misfit("a time with its unit, such as 30s")
	case kind == reflect.Int:
		return misfit("a whole number")
	case kind == reflect.Bool:
		return misfit("true or false")
	default:
		return misfit("text; put quotes around a value that begins with {")
	}
	return nil
}

func checkKeys(node *yaml.Node, want reflect.Type) error {
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		if key.ShortTag() == "!!merge" {
			continue
		}
		valueType, err := typeAt(want, key.Value)
		if err != nil {
			return fmt.Errorf("line %d: %w", key.Line, err)
		}
		if err := checkShape(value, valueType, key.Value); err != nil {
			return err
		}
	}
	return nil
}

func typeAt(holder reflect.Type, key string) (reflect.Type, error) {
	if holder.Kind() == reflect.Map {
		return holder.Elem(), nil
	}
	var known []string
	for field := range holder.Fields() {
		if name := field.Tag.Get("yaml"); name != "" && name != "-" {
			if name == key {
				return field.Type, nil
			}
			known = append(known, name)
		}
	}
	return nil, nearest.Unknown("key", key, known)
}
