package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/probe"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func (c Catalogue) drillTopics() (topics []topic) {
	for _, d := range c.Drills {
		ids := []string{d.Name, "drill/" + d.Name}
		for _, dialect := range protocol.Dialects() {
			ids = append(ids, d.ID(dialect))
		}
		topics = append(topics, topic{ids, func() string {
			return paragraphs(d.Name+" (drill)", indented(strings.Split(strings.TrimSpace(d.Text), "\n")...),
				"Run it with: turndrill drill "+d.Name)
		}})
	}
	return topics
}

func faultTopics() (topics []topic) {
	for _, f := range chaos.Catalogue() {
		topics = append(topics, topic{[]string{f.Name}, func() string { return fault(f.Name) }})
	}
	return append(topics, topic{[]string{chaos.SqueezeName}, func() string {
		return paragraphs(chaos.SqueezeName + " (fault)\nThe model's context window shrinks, " +
			"to --window or to 250,000 tokens.")
	}})
}

// fault explains a fault as it is armed, such as reset@text:2. It is empty for any other text.
func fault(armed string) string {
	a, err := chaos.ParseArming(armed)
	if err != nil {
		return ""
	}
	facts := []string{"A runtime should work as if nothing had happened."}
	if a.Fault.Class != "" {
		facts[0] = fmt.Sprintf("Its class is %s.", a.Fault.Class)
	}
	if len(a.Fault.Dialects) > 0 {
		facts = append(facts, "It occurs only on "+list(a.Fault.Dialects)+".")
	}
	if a.Fault.StreamOnly {
		facts = append(facts, "It leaves a response that is not a stream alone.")
	}
	if a.Fault.Needs != nil {
		facts = append(facts, "It needs "+a.Fault.Needs.What+".")
	}
	if a.Fault.Placeable || a.At != a.Fault.Default {
		facts = append(facts, fmt.Sprintf("Its position in the response is %q.", a.At))
	}
	switch {
	case a.For > 0:
		facts = append(facts, fmt.Sprintf("It strikes every request for %s.", a.For))
	case a.Times == 0:
		facts = append(facts, "It strikes every request.")
	case a.Times > 1:
		facts = append(facts, fmt.Sprintf("It strikes %d times.", a.Times))
	}
	return paragraphs(fmt.Sprintf("%s (fault)\n%s", a, a.Fault.Summary), strings.Join(facts, " "),
		"Try it with: turndrill drill --fault "+a.String())
}

// composed explains the ids that are put together during a run, and so are in no list.
func composed(id string) string {
	group, rest, _ := strings.Cut(id, "/")
	name, _, _ := strings.Cut(rest, "/")
	switch {
	case group == "control", group == "probe" && name == "control":
		return define("control")
	case group == "probe" && fault(name) != "":
		return paragraphs("A case of `turndrill probe`, which runs your program once under this fault:") + "\n" +
			fault(name)
	case group == "probe" && probe.ExtraTitle(name) != "":
		return paragraphs("A case of `turndrill probe`. " + probe.ExtraTitle(name))
	case group == "drill" && name == "standard_task":
		return paragraphs("The drill that `turndrill drill --fault` runs when no other is named: " +
			"a task of two tool calls, under the faults given.")
	case group == "drill" && name != "":
		return paragraphs(fmt.Sprintf("No built-in drill is called %q. A drill of your own is named after its file, "+
			"and report.json gives the file as the case's source.", name))
	case group == "check" && name != "":
		return paragraphs("A case of `turndrill check`, which judges recorded traffic. It is named after its file.")
	case id == "explore/coverage":
		return paragraphs("The case that stands for a whole search by `turndrill explore`. " +
			"It is inconclusive if the search tested too little for its silence to mean anything.")
	case group == "explore" && slices.ContainsFunc([]string{"error-", "inconclusive-"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	}):
		return paragraphs("A schedule of `turndrill explore` that could not be judged. " +
			"The letters after the verdict come from its message, and its drill is in the --out folder.")
	case group == "gate" && strings.HasPrefix(name, "problem-"):
		return define("problem")
	}
	return fault(id)
}
