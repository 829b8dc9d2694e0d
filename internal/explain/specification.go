package explain

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func (c Catalogue) kindTopics() (topics []topic) {
	for _, kind := range check.Kinds() {
		topics = append(topics, topic{[]string{kind.ID, "explore/" + kind.ID}, func() string {
			return paragraphs(
				fmt.Sprintf("%s (%s finding)\n%s.", kind.ID, kind.Severity, kind.Title),
				"Why it matters: "+kind.Why, "The usual fix: "+kind.Fix, rule(kind.Requirement), c.workedFix(kind.ID),
			)
		}})
	}
	return topics
}

// rule is empty for a requirement of a team's own.
func rule(id string) string {
	if requirement, found := spec.FindRequirement(id); found {
		return requirement.ID + ": " + requirement.Rule
	}
	return ""
}

func (c Catalogue) where(holds func(reports.Case) bool) []reports.Case {
	return slices.DeleteFunc(slices.Clone(c.Cases), func(one reports.Case) bool { return !holds(one) })
}

func (c Catalogue) requirementTopics() (topics []topic) {
	for _, requirement := range spec.Requirements() {
		topics = append(topics, topic{[]string{requirement.ID}, func() string { return c.requirement(requirement) }})
	}
	return topics
}

// requirement shows each scenario once, an outline by its first row.
func (c Catalogue) requirement(requirement spec.Requirement) string {
	texts := []string{fmt.Sprintf("%s (requirement of the profile %s)\n%s",
		requirement.ID, requirement.Profile(), requirement.Rule)}
	var kinds []string
	for _, kind := range check.Kinds() {
		if kind.Requirement == requirement.ID {
			kinds = append(kinds, kind.ID)
		}
	}
	if len(kinds) > 0 {
		texts = append(texts, "Kinds of finding that break it: "+list(kinds)+".")
	}
	cases := c.where(func(one reports.Case) bool { return slices.Contains(one.Requirements, requirement.ID) })
	for i, one := range cases {
		if i == 0 || one.Source != cases[i-1].Source || one.Line != cases[i-1].Line {
			texts = append(texts, scenario(one))
		}
	}
	if len(cases) > 0 {
		texts = append(texts, fmt.Sprintf("Run its %d cases with: turndrill certify --requirement %s",
			len(cases), requirement.ID))
	}
	return paragraphs(texts...)
}

func scenario(c reports.Case) string {
	text := path.Dir(c.ID) + ": " + c.Title
	if c.Source == "" {
		return text
	}
	return fmt.Sprintf("%s\n  # %s:%d\n%s", text, c.Source, c.Line, indented(c.Scenario...))
}

// caseTopics knows a case by its id, and a scenario by the id without the dialect.
func (c Catalogue) caseTopics() (topics []topic) {
	seen := map[string]bool{}
	for _, one := range c.Cases {
		ids := []string{one.ID}
		if name := path.Dir(one.ID); !seen[name] {
			ids, seen[name] = append(ids, name), true
		}
		topics = append(topics, topic{ids, func() string {
			texts := []string{scenario(one)}
			if len(one.Needs) > 0 {
				texts = append(texts, "It runs if the subject declares: "+list(one.Needs)+".")
			}
			for _, id := range one.Requirements {
				texts = append(texts, rule(id))
			}
			return paragraphs(texts...)
		}})
	}
	return topics
}

func (c Catalogue) profileTopics() (topics []topic) {
	for _, profile := range spec.Profiles() {
		topics = append(topics, topic{[]string{profile.Name}, func() string {
			rules := profile.Requirements
			cases := c.where(func(one reports.Case) bool { return one.Profile == profile.Name })
			var extensions []protocol.Capability
			for _, one := range cases {
				extensions = append(extensions, one.Needs...)
			}
			slices.Sort(extensions)
			extensions = slices.DeleteFunc(slices.Compact(extensions), func(capability protocol.Capability) bool {
				return slices.Contains(profile.Base, capability)
			})
			return paragraphs(
				fmt.Sprintf("%s (profile)\n%s.", profile.Name, profile.Summary),
				fmt.Sprintf("Base, which a subject must declare: %s.\n"+
					"Extensions, which count once they are declared: %s.\n"+
					"Requirements: %s to %s.", list(profile.Base),
					list(extensions), rules[0].ID, rules[len(rules)-1].ID),
				fmt.Sprintf("Run its %d cases with: turndrill certify --profile %s", len(cases), profile.Name),
			)
		}})
	}
	return topics
}

// capabilities completes the sentence "A subject that declares it ...".
var capabilities = map[protocol.Capability]string{
	protocol.CanStream:         "asks providers for streams, and passes text on as it arrives",
	protocol.CanFallback:       "moves to the next provider in its chain when one fails",
	protocol.CanRetry:          "tries again after a transient error, within the session's retry settings",
	protocol.CanLimitIdle:      "gives up on a response that stays silent for longer than the session allows",
	protocol.CanLimitTools:     "gives up on a tool that runs for longer than the session allows",
	protocol.CanCancel:         "stops a running prompt when it is sent session/cancel",
	protocol.CanCompact:        "shortens its history so that each request fits the model's window",
	protocol.CanValve:          "compacts in the middle of a task, by the exact rules of the valve profile",
	protocol.CanSwitch:         "changes its model or settings between prompts when it is sent session/configure",
	protocol.CanOptions:        "sends the session's reasoning settings and options on to the provider",
	protocol.CanSessionOptions: "sends the session's own options as request headers",
	protocol.CanState:          "reports its settings, counters and transcript when it is sent session/state",
	protocol.CanResume:         "saves a session, and carries on with it after its process was killed",
	protocol.CanUseClouds:      "handles the filters and errors that Azure and Vertex add to the dialects that they host",
	protocol.CanApprove:        "asks with tool/approve before it runs a call that needs approval",
	protocol.CanImages:         "sends the images of prompts and tool results to the provider",
	protocol.CanMarkCache:      "sets prompt cache markers when the session asks for them",
	protocol.CanCapEffort:      "never asks a model for more reasoning effort than that model takes",
	protocol.CanBigIntegers:    "keeps every digit of an integer beyond 2^53 in the arguments of a call",
}

func (c Catalogue) capabilityTopics() (topics []topic) {
	for capability, meaning := range capabilities {
		topics = append(topics, topic{[]string{string(capability), "+" + string(capability)}, func() string {
			var profiles []string
			// The cases of doctor belong to no profile.
			cases := c.where(func(one reports.Case) bool { return one.Profile != "" && slices.Contains(one.Needs, capability) })
			for _, one := range cases {
				profiles = append(profiles, one.Profile)
			}
			return paragraphs(
				fmt.Sprintf("%s (capability)\nA subject that declares it %s.", capability, meaning),
				fmt.Sprintf("%d cases need it, and are unsupported without it. Their profiles: %s.",
					len(cases), list(slices.Compact(profiles))),
			)
		}})
	}
	slices.SortFunc(topics, func(a, b topic) int { return strings.Compare(a.ids[0], b.ids[0]) })
	return topics
}
