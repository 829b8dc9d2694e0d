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

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/phrase"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Gherkin reads a line that it does not know as free description, so one slip in a keyword can
// drop a step or a whole scenario in silence. Free text is therefore allowed only under
// Feature and Rule, and only if it does not look like a keyword or a step.

var (
	headings = []string{"Feature:", "Rule:", "Background:", "Scenario:", "Scenario Outline:", "Scenario Template:",
		"Examples:", "Example:", "Scenarios:"}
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

// description is what Gherkin took for free text, under the heading on a line.
type description struct {
	line int
	text string
	// prose means that free text is allowed there.
	prose bool
}

// lintDescriptions finds lines that look sound, but stand where Gherkin does not expect them.
func (s source) lintDescriptions(o outline) error {
	for _, d := range o.descriptions {
		for text := range strings.Lines(d.text) {
			if text = strings.TrimSpace(text); text == "" || d.prose && !looksLikeGherkin(text) {
				continue
			}
			below := strings.Split(s.text, "\n")[d.line:]
			line := d.line + 1 + slices.IndexFunc(below, func(l string) bool { return strings.TrimSpace(l) == text })
			return s.errorf(line, "this line would not run: in this place it is read as a description of line %d", d.line)
		}
	}
	return nil
}

// looksLikeGherkin reports whether a line is a heading, or a table row with a step in it.
func looksLikeGherkin(line string) bool {
	heading, _, hasColon := strings.Cut(line, ":")
	return hasColon && slices.Contains(headings, heading+":") ||
		strings.HasPrefix(line, "|") && slices.ContainsFunc(strings.Split(line, "|"), func(cell string) bool {
			_, sentence, _ := strings.Cut(strings.Join(strings.Fields(cell), " "), " ")
			_, _, isStep := find(sentence)
			return isStep
		})
}

// lintWait refuses a fault's wait that would not be sent on every dialect of the scenario.
func lintWait(sentence string, args phrase.Args, only []protocol.Dialect, earlier []string) error {
	if !strings.Contains(sentence, ", waiting ") {
		return nil
	}
	arm, err := parseArm(args)
	onGemini := arm.Provider == "primary" && slices.Equal(only, []protocol.Dialect{protocol.Gemini}) ||
		arm.Provider == "fallback" && slices.Contains(earlier, "a primary and a fallback on gemini")
	if err == nil && !onGemini {
		_, err = arm.Waiting(arm.Fault.Wait, wire.Dialects())
	}
	return err
}

// lintScenarios finds scenarios and examples that would yield no case.
func (s source) lintScenarios(o outline, pickles []*messages.Pickle) error {
	yields := map[string]bool{}
	for _, pickle := range pickles {
		yields[pickle.AstNodeIds[0]] = true
	}
	for _, scenario := range o.scenarios {
		for _, examples := range scenario.Examples {
			if len(examples.TableBody) == 0 {
				return s.errorf(int(examples.Location.Line), "these examples have no rows, so nothing would run")
			}
		}
		if !yields[scenario.Id] {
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
