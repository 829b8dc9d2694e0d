// Package explain says what any id means that turndrill prints.
package explain

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/drill"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/oldids"
	"github.com/turndrill/turndrill/reports"
)

// Catalogue is what there is to explain, beyond what is compiled in.
type Catalogue struct {
	// Cases are those of the features and of doctor.
	Cases  []reports.Case
	Drills []drill.Drill
	// Guides holds the examples' READMEs, at their paths in the repository.
	Guides fs.FS
}

// topic is one thing that can be explained.
type topic struct {
	ids  []string
	text func() string
}

// Explain returns the text for an id, in any letter case. A word with several meanings, as
// fallback is both a profile and a capability, gets them all.
func (c Catalogue) Explain(id string) (string, error) {
	id = oldids.Current(strings.TrimSuffix(strings.TrimSpace(id), "/"))
	var texts, known []string
	for _, t := range c.topics() {
		if slices.ContainsFunc(t.ids, func(name string) bool { return strings.EqualFold(name, id) }) {
			texts = append(texts, t.text())
		}
		known = append(known, t.ids...)
	}
	if text := composed(id); len(texts) == 0 && text != "" {
		return text, nil
	}
	switch group, _, _ := strings.Cut(id, "/"); {
	case len(texts) > 0:
		return strings.Join(texts, "\n"), nil
	case group == "custom":
		return "", fmt.Errorf("unknown case %q; give the folder that holds your features with --features", id)
	}
	return "", nearest.Unknown("id", id, known)
}

func (c Catalogue) topics() []topic {
	return slices.Concat(
		c.kindTopics(), c.requirementTopics(), c.profileTopics(), c.caseTopics(), c.drillTopics(),
		faultTopics(), c.capabilityTopics(), policyTopics(), mishapTopics(), glossaryTopics(),
	)
}

// textWidth suits a terminal of the usual size.
const textWidth = 100

// paragraphs joins texts with blank lines, and breaks the lines that are too long. Indented lines,
// which hold commands and scenarios, stay as they are.
func paragraphs(texts ...string) string {
	var lines []string
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	for line := range strings.SplitSeq(strings.Join(texts, "\n\n"), "\n") {
		for len(line) > textWidth && !strings.HasPrefix(line, " ") {
			space := strings.LastIndex(line[:textWidth], " ")
			if space < 0 {
				break
			}
			lines, line = append(lines, line[:space]), line[space+1:]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n") + "\n"
}

func indented(lines ...string) string { return "  " + strings.Join(lines, "\n  ") }

func list[S ~string](names []S) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = string(name)
	}
	if len(words) == 0 {
		return "none"
	}
	return strings.Join(words, ", ")
}
