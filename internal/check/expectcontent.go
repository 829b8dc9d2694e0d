package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/phrase"
	"github.com/turndrill/turndrill/internal/timeline"
)

// contentExpectations are about a prompt's time, its texts and its tools by name. They need no
// markers, so they suit a team's own service too.
func contentExpectations() []Expectation {
	return []Expectation{{
		Phrase: phrase.New("the prompt (ends within|takes at least) {n} (ms|second|seconds)"), kind: outcomeUnexpected,
		Doc: "From the prompt to its outcome. --timeout-scale does not change it.", unmet: scene.elapsed,
	}, {
		Phrase: phrase.New("the error is classed as {word}"), kind: outcomeUnexpected,
		Doc: "The class of the outcome's error, such as rate_limit.", unmet: scene.errorClass,
	}, {
		Phrase: phrase.New("the (error|answer) (contains|does not contain) {text}"), kind: outcomeUnexpected,
		Doc: "In the outcome, in upper or lower case. There must be such an error or answer.", unmet: scene.outcomeText,
	}, {
		Phrase: phrase.New("the tool {word} runs(| exactly| at most| at least) (once|twice|{n} times)"),
		kind:   toolRunsUnexpected,
		Doc:    "In the whole case so far.", unmet: scene.runsOfTool,
	}, {
		Phrase: phrase.New("the tool {word} runs with {text}"), kind: toolRunsUnexpected,
		Doc: "Some run so far has the arguments of that JSON object, and perhaps others.", unmet: scene.runsWith,
	}, {
		Phrase: phrase.New("(the first|the last|some|every|no) request contains {text}"), kind: requestsUnexpected,
		Doc:   "In the system text, the messages or the raw body of the latest prompt's requests.",
		unmet: scene.requestText,
	}}
}

func (s scene) elapsed(args phrase.Args) string {
	limit := time.Duration(args.Int(1)) * time.Second
	if args[2] == "ms" {
		limit = time.Duration(args.Int(1)) * time.Millisecond
	}
	outcome := s.prompt.Outcome()
	if outcome.Status == "" {
		return s.ending()
	}
	took := outcome.At.Sub(s.prompt.At)
	return unless((took <= limit) == (args[0] == "ends within"), "it took %s", took.Round(time.Millisecond))
}

func (s scene) errorClass(args phrase.Args) string {
	err := s.prompt.Outcome().Error
	if err == nil {
		return s.ending()
	}
	return unless(string(err.Class) == args[0], "its class is %s", quote(cmp.Or(string(err.Class), "none")))
}

func (s scene) outcomeText(args phrase.Args) string {
	outcome := s.prompt.Outcome()
	text := outcome.Text
	if args[0] == "error" && outcome.Error != nil {
		text = outcome.Error.Message
	} else if args[0] == "error" || text == "" && !s.prompt.Completed() {
		return s.ending()
	}
	holds := strings.Contains(strings.ToLower(text), strings.ToLower(args[2]))
	return unless(holds == (args[1] == "contains"), "it is %s", quote(text))
}

const toolsUnseen = "no tool's runs could be seen"

func (s scene) runsOfTool(args phrase.Args) string {
	if !s.Saw(timeline.Tools) && !s.Saw(timeline.Output) && len(s.Runs) == 0 {
		return toolsUnseen
	}
	got := count(s.Runs, func(run timeline.ToolRun) bool { return run.Name == args[0] })
	want := cmp.Or(map[string]int{"once": 1, "twice": 2}[args[2]], args.Int(3))
	holds := got == want || args[1] == " at most" && got < want || args[1] == " at least" && got > want
	if got == 0 && holds && !s.offered(args[0]) {
		return "no request offered a tool of that name"
	}
	return unless(holds, "the count of its runs is %d", got)
}

// offered keeps a misspelt name from passing as a tool that never ran.
func (s scene) offered(tool string) bool {
	return slices.ContainsFunc(s.Requests, func(r *timeline.Request) bool {
		return slices.Contains(r.Request.Tools, tool)
	})
}

func (s scene) runsWith(args phrase.Args) string {
	var want map[string]json.RawMessage
	_ = json.Unmarshal([]byte(args[1]), &want) // Misuse has refused anything but an object.
	instead := "it did not run"
	for _, run := range s.Runs {
		if run.Name != args[0] {
			continue
		}
		var got map[string]json.RawMessage
		holds := json.Unmarshal(run.Arguments, &got) == nil
		for name, value := range want {
			holds = holds && got[name] != nil && timeline.SameJSON(string(value), string(got[name]))
		}
		if holds {
			return ""
		}
		instead = "it ran with " + quote(string(run.Arguments))
	}
	return instead
}

func (s scene) requestText(args phrase.Args) string {
	requests := slices.DeleteFunc(slices.Clone(s.Requests), func(r *timeline.Request) bool {
		return r.Prompt != s.prompt.Number || r.Request.Listing
	})
	switch {
	case len(requests) == 0:
		return "the prompt made no request"
	case args[0] == "the first":
		requests = requests[:1]
	case args[0] == "the last":
		requests = requests[len(requests)-1:]
	}
	for _, r := range requests {
		holds := strings.Contains(timeline.Content(r.Request), args[1]) ||
			strings.Contains(string(r.Request.Body), args[1])
		switch {
		case holds && args[0] == "some":
			return ""
		case holds && args[0] == "no":
			return fmt.Sprintf("request %d does", r.Number)
		case !holds && args[0] != "some" && args[0] != "no":
			return fmt.Sprintf("request %d does not", r.Number)
		}
	}
	return unless(args[0] != "some", "none does")
}
