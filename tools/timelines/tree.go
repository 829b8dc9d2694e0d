package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// tree is a file as untyped JSON, so that fields can be taken out without knowing the timeline's types.
type tree struct{ root any }

// epoch replaces the start of a case, so that a file does not tell when it was made.
var epoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// kept are the fields that a reader needs, whether or not the finding does.
var kept = []string{"About", "Expect", "Timeline", "Observed", "Number", "Received", "Status", "Request", "Dialect"}

func newTree(s saved) tree {
	data, _ := json.Marshal(s) // a timeline is plain data
	var root any
	_ = json.Unmarshal(data, &root)
	return tree{rewrite(root, "", func(_ string, value any) any {
		text, _ := value.(string)
		if at, err := time.Parse(time.RFC3339Nano, text); err == nil && !at.IsZero() {
			return epoch.Add(at.Sub(s.Timeline.Start)).Round(time.Microsecond).Format(time.RFC3339Nano)
		} else if err == nil || value == "" || value == false || value == 0.0 {
			return nil
		}
		return value
	})}
}

// rewrite copies a value, passing each field through change. A field for which that returns nil is left out.
// The elements of a list share one path.
func rewrite(value any, path string, change func(path string, value any) any) any {
	switch value := value.(type) {
	case []any:
		list := make([]any, len(value))
		for i, element := range value {
			list[i] = rewrite(element, path, change)
		}
		return list
	case map[string]any:
		object := map[string]any{}
		for name, field := range value {
			// A tool's arguments and schema are data, in which a zero means something.
			if field = change(path+"."+name, field); field != nil && (name == "Arguments" || name == "parameters") {
				object[name] = field
			} else if field != nil {
				object[name] = rewrite(field, path+"."+name, change)
			}
		}
		return object
	default:
		return value
	}
}

// fields lists the paths that may be left out, each before those inside it.
func fields(trees ...tree) []string {
	paths := map[string]bool{}
	for _, t := range trees {
		rewrite(t.root, "", func(path string, value any) any {
			if !slices.Contains(kept, path[strings.LastIndex(path, ".")+1:]) {
				paths[path] = true
			}
			return value
		})
	}
	return slices.Sorted(maps.Keys(paths))
}

func (t tree) without(field string) tree {
	return tree{rewrite(t.root, "", func(path string, value any) any {
		if path == field {
			return nil
		}
		return value
	})}
}

// unobserved takes one kind of evidence away, so that checks which need it want no data.
func (t tree) unobserved(evidence string) tree {
	return tree{rewrite(t.root, "", func(path string, value any) any {
		if list, isList := value.([]any); isList && strings.HasSuffix(path, ".Observed") {
			return slices.DeleteFunc(slices.Clone(list), func(element any) bool { return element == evidence })
		}
		return value
	})}
}

// withoutFiller keeps only the two ends of each long text, where its markers are.
func (t tree) withoutFiller() tree {
	const long, end = 400, 40
	return tree{rewrite(t.root, "", func(path string, value any) any {
		name := strings.ToLower(path[strings.LastIndex(path, ".")+1:])
		if text, _ := value.(string); len(text) > long && (name == "text" || name == "content") {
			letters := []rune(text)
			return string(letters[:end]) + "…" + string(letters[len(letters)-end:])
		}
		return value
	})}
}

// format gives a line to each field of the timeline, and to each element of its lists of objects.
func (t tree) format() []byte {
	var out bytes.Buffer
	writeValue(&out, t.root, 0)
	return append(out.Bytes(), '\n')
}

func writeValue(out *bytes.Buffer, value any, depth int) {
	const timelineDepth = 1
	indent := "\n" + strings.Repeat("  ", depth)
	object, isObject := value.(map[string]any)
	list, _ := value.([]any)
	switch {
	case isObject && depth <= timelineDepth:
		opening := "{"
		for _, name := range slices.Sorted(maps.Keys(object)) {
			fmt.Fprintf(out, "%s%s  %q: ", opening, indent, name)
			writeValue(out, object[name], depth+1)
			opening = ","
		}
		out.WriteString(indent + "}")
	case len(list) > 1 && isObjectValue(list[0]):
		opening := "["
		for _, element := range list {
			out.WriteString(opening + indent + "  ")
			writeValue(out, element, depth+1)
			opening = ","
		}
		out.WriteString(indent + "]")
	default:
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(value) // it came from JSON
		out.Truncate(out.Len() - len("\n"))
	}
}

func isObjectValue(value any) bool {
	_, isObject := value.(map[string]any)
	return isObject
}
