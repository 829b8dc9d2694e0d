package steps

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	messages "github.com/cucumber/messages/go/v34"

	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// outline finds the parts of a feature's text by the ids that its pickles give.
type outline struct {
	scenarios []*messages.Scenario
	byID      map[string]*messages.Scenario
	steps     map[string]*messages.Step
	// descriptions are the free text under each heading.
	descriptions []description
	// rows maps each row of examples to its first cell, which names its case.
	rows map[string]string
}

func indexFeature(document *messages.GherkinDocument) outline {
	o := outline{steps: map[string]*messages.Step{}, rows: map[string]string{}, byID: map[string]*messages.Scenario{}}
	describe := func(at *messages.Location, text string, prose bool) {
		if text != "" {
			o.descriptions = append(o.descriptions, description{int(at.Line), text, prose})
		}
	}
	describe(document.Feature.Location, document.Feature.Description, true)
	add := func(background *messages.Background, scenario *messages.Scenario) {
		var steps []*messages.Step
		if background != nil {
			steps = background.Steps
			describe(background.Location, background.Description, false)
		}
		if scenario != nil {
			steps, o.scenarios = scenario.Steps, append(o.scenarios, scenario)
			o.byID[scenario.Id] = scenario
			describe(scenario.Location, scenario.Description, false)
			for _, examples := range scenario.Examples {
				describe(examples.Location, examples.Description, false)
				for _, row := range examples.TableBody {
					if len(row.Cells) > 0 {
						o.rows[row.Id] = row.Cells[0].Value
					}
				}
			}
		}
		for _, step := range steps {
			o.steps[step.Id] = step
		}
	}
	for _, child := range document.Feature.Children {
		add(child.Background, child.Scenario)
		if child.Rule != nil {
			describe(child.Rule.Location, child.Rule.Description, true)
			for _, inner := range child.Rule.Children {
				add(inner.Background, inner.Scenario)
			}
		}
	}
	return o
}

func (o outline) scenarioOf(pickle *messages.Pickle) *messages.Scenario {
	return o.byID[pickle.AstNodeIds[0]]
}

// tags are what a scenario's tags say.
type tags struct {
	id            string
	requirements  []string
	needs         []protocol.Capability
	dialects      []protocol.Dialect
	control, slow bool
}

var (
	requirementTag = regexp.MustCompile(`^[A-Z]+-\d+$`)
	tagSeparator   = regexp.MustCompile(`^(on|needs)\PL`)
)

// valueTags lists every tag that takes a dialect or a capability.
func valueTags() (all []string) {
	for _, dialect := range protocol.Dialects() {
		all = append(all, "on:"+string(dialect))
	}
	for _, capability := range protocol.Capabilities() {
		all = append(all, "needs:"+string(capability))
	}
	return all
}

func (s source) readTags(pickle *messages.Pickle) (tags, error) {
	var t tags
	for _, tag := range pickle.Tags {
		name, value, hasValue := strings.Cut(strings.TrimPrefix(tag.Name, "@"), ":")
		_, known := spec.FindRequirement(name)
		switch {
		case name == "id":
			t.id = value
		case name == "needs" && !slices.Contains(protocol.Capabilities(), protocol.Capability(value)):
			return t, nearest.Unknown("capability", value, protocol.Capabilities())
		case name == "needs":
			t.needs = append(t.needs, protocol.Capability(value))
		case name == "on" && !slices.Contains(protocol.Dialects(), protocol.Dialect(value)):
			return t, nearest.Unknown("dialect", value, protocol.Dialects())
		case name == "on":
			t.dialects = append(t.dialects, protocol.Dialect(value))
		case name == "slow":
			t.slow = true
		case name == "control" && !s.custom:
			t.control = true
		// A team may have tags of its own, but these are slips that would change what runs.
		case hasValue && (slices.Contains(protocol.Capabilities(), protocol.Capability(value)) ||
			slices.Contains(protocol.Dialects(), protocol.Dialect(value))):
			return t, nearest.Unknown("tag", name+":", []string{"needs:", "on:"})
		case !hasValue && tagSeparator.MatchString(name) &&
			slices.Contains(valueTags(), tagSeparator.ReplaceAllString(name, "$1:")):
			return t, nearest.Unknown("tag", name, valueTags())
		case requirementTag.MatchString(name) && spec.MisnumberedRequirement(name):
			return t, nearest.Unknown("requirement", name, spec.RequirementIDs())
		// A team may number rules of its own.
		case known || (s.custom && requirementTag.MatchString(name)):
			t.requirements = append(t.requirements, strings.ToUpper(name))
		case !s.custom:
			return t, nearest.Unknown("tag", name, spec.RequirementIDs())
		}
	}
	return t, nil
}

var notInSlug = regexp.MustCompile(`[^\pL\pN]+`)

func slug(text string) string {
	return strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(text), "-"), "-")
}

// plan makes the cases of one scenario, or of one row of an outline.
func (s source) plan(o outline, pickle *messages.Pickle) ([]trial.Spec, error) {
	scenario := o.scenarioOf(pickle)
	line := int(scenario.Location.Line)
	t, err := s.readTags(pickle)
	if err != nil {
		return nil, s.errorf(line, "%w", err)
	}
	sentences, shown, err := s.readSteps(o, pickle, t)
	if err != nil {
		return nil, err
	}
	name := t.id
	if name == "" {
		name = scenario.Name
	}
	if len(pickle.AstNodeIds) > 1 {
		name += " " + o.rows[pickle.AstNodeIds[1]]
	}
	if name = slug(name); name == "" {
		return nil, s.errorf(line, "the scenario needs a name")
	}
	profile := s.profile
	if s.custom {
		profile = CustomProfile
	}
	var specs []trial.Spec
	for _, dialect := range protocol.Dialects() {
		if len(t.dialects) > 0 && !slices.Contains(t.dialects, dialect) {
			continue
		}
		specs = append(specs, trial.Spec{
			Case: reports.Case{
				ID: profile + "/" + name + "/" + string(dialect), Profile: profile, Dialect: string(dialect),
				Requirements: append([]string{},
					t.requirements...), Title: pickle.Name, Scenario: shown, Source: s.path, Line: line, Custom: s.custom,
			},
			Control: t.control, Slow: t.slow,
			Build: func(plan *trial.Plan) error {
				plan.Need(t.needs...)
				return build(plan, sentences, func(step int, err error) error {
					return s.errorf(int(o.steps[pickle.Steps[step].AstNodeIds[0]].Location.Line), "%w", err)
				})
			},
		})
	}
	return specs, nil
}

// readSteps returns a scenario's sentences, without and with their keywords.
func (s source) readSteps(o outline, pickle *messages.Pickle, t tags) (sentences, shown []string, err error) {
	acts, asserts := false, false
	// idle has the line of a script step that no prompt has used yet, by what it shapes.
	idle := map[output]int{}
	for _, pickled := range pickle.Steps {
		written := o.steps[pickled.AstNodeIds[0]]
		line, sentence := int(written.Location.Line), strings.Join(strings.Fields(pickled.Text), " ")
		step, args, known := find(sentence)
		switch {
		case !known:
			return nil, nil, s.errorf(line, "%w", unknownStep(sentence))
		case pickled.Argument != nil:
			return nil, nil, s.errorf(line, "this step takes no table or doc string")
		case step.validate != nil:
			if err := cmp.Or(step.validate(args), lintWait(sentence, args, t.dialects, sentences)); err != nil {
				return nil, nil, s.errorf(line, "%w", err)
			}
		}
		idle[step.shapes] = line
		if step.makes != nil {
			delete(idle, replies)
			delete(idle, step.makes(args))
		}
		acts = acts || step.Keyword == "When"
		asserts = (asserts && step.Keyword != "When") || (acts && step.Keyword == "Then")
		sentences, shown = append(sentences, sentence), append(shown, written.Keyword+sentence)
	}
	switch {
	case idle[toolCalls] > 0:
		return nil, nil, s.errorf(idle[toolCalls], "this shapes tool calls, and no task with one follows")
	case idle[replies] > 0:
		return nil, nil, s.errorf(idle[replies], "this shapes replies, and no prompt follows")
	case !asserts:
		return nil, nil, s.errorf(int(o.scenarioOf(pickle).Location.Line),
			"the scenario asserts nothing: it needs a When step, and a Then step after the last of them")
	}
	return sentences, shown, nil
}

var unfilled = regexp.MustCompile(`<[\w ]+>`)

func unknownStep(sentence string) error {
	if placeholder := unfilled.FindString(sentence); placeholder != "" {
		return fmt.Errorf("%s is not a column of this scenario's examples", placeholder)
	}
	var known []string
	for _, step := range All() {
		known = append(known, step.Forms()...)
	}
	return nearest.Unknown("step", clip.Text(sentence, 200), known)
}
