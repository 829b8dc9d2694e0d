package check

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/internal/clip"
)

// compare attaches the difference between two values at a path. It shows their JSON forms, one field to a line,
// so that the names are the protocol's.
func (f *Finding) compare(path string, expected, observed any) {
	if f.Kind.ID == "" {
		return
	}
	var lines differences
	cmp.Equal(asJSON(expected), asJSON(observed), cmp.Reporter(&lines))
	f.Diff = fmt.Sprintf("%s (-expected +observed):\n%s", path, clip.Text(lines.text.String(), 4000))
}

func asJSON(value any) (decoded any) {
	// Every value here was made for JSON or came from it.
	encoded, _ := json.Marshal(value)
	_ = json.Unmarshal(encoded, &decoded)
	return decoded
}

// differences is a cmp.Reporter that writes a line for each side of each field that differs.
type differences struct {
	path cmp.Path
	text strings.Builder
}

func (d *differences) PushStep(step cmp.PathStep) { d.path = append(d.path, step) }

func (d *differences) PopStep() { d.path = d.path[:len(d.path)-1] }

func (d *differences) Report(result cmp.Result) {
	if result.Equal() {
		return
	}
	field := ""
	for _, step := range d.path {
		switch step := step.(type) {
		case cmp.MapIndex:
			field += "." + step.Key().String()
		case cmp.SliceIndex:
			expectedAt, observedAt := step.SplitKeys()
			field += fmt.Sprintf("[%d]", max(expectedAt, observedAt))
		}
	}
	if field = visible(strings.TrimPrefix(field, ".")); field != "" {
		field += ": "
	}
	expected, observed := d.path.Last().Values()
	sides := [2]string{"nothing", "nothing"}
	if expected.IsValid() {
		sides[0] = showValue(expected.Interface())
	}
	if observed.IsValid() {
		sides[1] = showValue(observed.Interface())
	}
	fmt.Fprintf(&d.text, "- %s%s\n+ %[1]s%[3]s\n", field, sides[0], sides[1])
}

func showValue(value any) string {
	if text, isText := value.(string); isText {
		return `"` + visible(text) + `"`
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return visible(strings.TrimSpace(encoded.String()))
}
