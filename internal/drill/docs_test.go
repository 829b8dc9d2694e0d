package drill

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/userfile"
)

// section returns the text under a heading of the manual, up to the next one.
func section(t *testing.T, heading string) string {
	t.Helper()
	page, err := userfile.Read("../../docs/drills.md")
	if err != nil {
		t.Fatal(err)
	}
	_, text, found := strings.Cut(page, "# "+heading+"\n")
	if !found {
		t.Fatalf("no heading %q", heading)
	}
	text, _, _ = strings.Cut(text, "\n##")
	return text
}

func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func wantDocumented(t *testing.T, inCode, inDocs []string) {
	t.Helper()
	if diff := cmp.Diff(inCode, inDocs); diff != "" {
		t.Errorf("docs/drills.md (-code +docs):\n%s", diff)
	}
}

func TestDocsListEveryDrill(t *testing.T) {
	var rows []string
	for _, d := range builtin(t) {
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s |", d.Name, d.Title, strings.Join(d.requirements, ", ")))
	}
	wantDocumented(t, rows, matches("(?m)^(\\| `.*)$", section(t, "Built-in drills")))
}

func TestDocsListEveryCommand(t *testing.T) {
	usages := map[bool][]string{}
	for _, c := range Commands() {
		usages[c.Setup] = append(usages[c.Setup], strings.ReplaceAll(strings.TrimSpace(c.Name+" "+c.Usage), "|", `\|`))
	}
	first, anywhere, _ := strings.Cut(section(t, "Commands"), "These come anywhere")
	const firstCell = "(?m)^\\| `([^`]*)` \\|"
	wantDocumented(t, usages[true], matches(firstCell, first))
	wantDocumented(t, usages[false], matches(firstCell, anywhere))
}

func TestDocsListEveryOption(t *testing.T) {
	for command, known := range map[string]options{"set": setOptions(&rig.Setup{}), "script": scriptOptions(&rig.Script{}, nil)} {
		cells := strings.Join(matches(`(?m)^\|([^|]*)\|`, section(t, "Options of `"+command+"`")), " ")
		names := matches("`([a-z_]+)[=`]", cells)
		slices.Sort(names)
		wantDocumented(t, slices.Sorted(maps.Keys(known)), slices.Compact(names))
	}
}

func TestDocsExampleIsADrill(t *testing.T) {
	mustParse(t, strings.Join(matches("(?s)```txtar\n(.*?)```", section(t, "Writing a drill")), ""))
}
