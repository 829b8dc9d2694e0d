package timeline

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// Task is the scripted work behind a prompt. It does not change once the prompt is sent.
type Task struct {
	Number int
	// Steps are the model's replies. Only the last has no calls.
	Steps [][]*Call
	// OddIDs means that call ids may break the rules of the dialect that issued them.
	OddIDs bool
}

// Call is one piece of tool work. However often it is served, it must run once.
type Call struct {
	// ID tells it from every other call of the case. It is not the id that a provider gives it on the wire.
	ID        string
	Marker    string
	Name      string
	Arguments string
	Result    protocol.ToolResult
}

// Is reports whether both are the same piece of work. A nil call is none.
func (c *Call) Is(other *Call) bool { return c != nil && other != nil && c.ID == other.ID }

// SameJSON reports whether two argument texts hold equal values. No text is no arguments.
func SameJSON(a, b string) bool {
	if a == b {
		return true
	}
	first, firstOK := ParseArguments(a)
	second, secondOK := ParseArguments(b)
	return firstOK && secondOK && reflect.DeepEqual(first, second)
}

// ParseArguments decodes a call's arguments for comparison.
func ParseArguments(text string) (value any, ok bool) {
	if text = strings.TrimSpace(text); text == "" || text == "null" {
		text = "{}"
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil || decoder.InputOffset() != int64(len(text)) {
		return nil, false
	}
	return withComparableNumbers(value), true
}

// exactDigits is the length up to which a float64 holds every integer.
const exactDigits = 15

// withComparableNumbers makes 3.0 equal to 3, and keeps the digits of an integer that a float64 would round.
func withComparableNumbers(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for name, member := range v {
			v[name] = withComparableNumbers(member)
		}
	case []any:
		for i, element := range v {
			v[i] = withComparableNumbers(element)
		}
	case json.Number:
		rounded, err := v.Float64()
		isLongInteger := len(v) > exactDigits && !strings.ContainsAny(string(v), ".eE")
		if err == nil && (!isLongInteger || strconv.FormatFloat(rounded, 'f', 0, 64) == string(v)) {
			return rounded
		}
	}
	return value
}

// InventedCallID is the id of every call that the model makes to a tool that does not exist.
const InventedCallID = "invented"
