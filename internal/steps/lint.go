package steps

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	messages "github.com/cucumber/messages/go/v34"

	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/nearest"
)

// Gherkin reads a line that it does not know as free description, so one slip in a keyword can
// drop a step or a whole scenario in silence. Free text is therefore allowed only under
// Feature and Rule, and only if it does not look like a keyword or a step.

var (
	headings     = []string{"Feature:", "Rule:", "Background:", "Scenario:", "Scenario Outline:", "Scenario Template:", "Examples:", "Example:", "Scenarios:"}
	stepKeywords = []string{"Given", "When", "Then", "And", "But", "*"}
)

func (s source) lintLines() error {
	inProse := false
	for i, line := range strings.Split(s.text, "\n") {
		line = strings.TrimSpace(line)
		word, rest, _ := strings.Cut(line, " ")
		heading, _, hasColon := strings.Cut(line, ":")
		_, _, isStep := find(strings.Join(strings.Fields(rest), " "))
		switch {
		case line == "" || strings.ContainsAny(line[:1], "#@|"):
		case hasColon && slices.Contains(headings, heading+":"):
			inProse = heading == "Feature" || heading == "Rule"
		case isStep && inProse:
			return s.errorf(i+1, "this step is outside any scenario; is a Scenario: or Background: line missing or misspelt?")
		case !inProse && slices.Contains(stepKeywords, word):
		case strings.HasPrefix(line, `"""`) || strings.HasPrefix(line, "```"):
			return s.errorf(i+1, "no step takes a doc string")
		case hasColon && (!inProse || nearHeading(heading)) && !isStep:
			return s.errorf(i+1, "%w", nearest.Unknown("keyword", clip.Text(heading, 40)+":", headings))
		case !inProse:
			return s.errorf(i+1, "%w; a remark needs a # before it", nearest.Unknown("keyword", clip.Text(word, 40), slices.Concat(stepKeywords[:5], headings)))
		}
	}
	return nil
}

const (
	extension = ".feature"
	// slips is how many edits a typing mistake makes, at most.
	slips = 2
)

// lintName refuses a file of another extension that was probably meant as a feature. An editor's backup was not.
func lintName(name string) error {
	lower := strings.ToLower(name)
	near := levenshtein.ComputeDistance(path.Ext(lower), extension) <= slips && !strings.ContainsAny(path.Ext(lower), "~#")
	if near || strings.HasSuffix(lower, extension+".txt") {
		return fmt.Errorf("%s would not run: a feature's name ends in %s", name, extension)
	}
	return nil
}

func nearHeading(text string) bool {
	text = clip.Text(text, 40) + ":"
	return levenshtein.ComputeDistance(strings.ToLower(text), strings.ToLower(nearest.Name(text, headings))) <= slips
}

// lintScenarios finds scenarios and examples that would yield no case.
func (s source) lintScenarios(o outline, pickles []*messages.Pickle) error {
	for _, scenario := range o.scenarios {
		for _, examples := range scenario.Examples {
			if len(examples.TableBody) == 0 {
				return s.errorf(int(examples.Location.Line), "these examples have no rows, so nothing would run")
			}
		}
		if !slices.ContainsFunc(pickles, func(p *messages.Pickle) bool { return p.AstNodeIds[0] == scenario.Id }) {
			return s.errorf(int(scenario.Location.Line), "this scenario yields no case")
		}
	}
	return nil
}

var parserPosition = regexp.MustCompile(`\((\d+):\d+\): (.*)`)

func (s source) parseError(err error) error {
	match := parserPosition.FindStringSubmatch(err.Error())
	if match == nil {
		return fmt.Errorf("%s: %w", s.path, err)
	}
	line, _ := strconv.Atoi(match[1])
	return s.errorf(line, "%s", clip.Text(match[2], 300))
}
