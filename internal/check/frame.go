package check

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	systemTextMissing = spec.Kind{
		ID: "system-text-missing", Requirement: "CORE-6", Severity: spec.Critical,
		Title: "A request lacks the system text",
		Why:   "The model works without its rules, and nothing shows it.",
		Fix:   "Add the system text to every request, apart from the history, so that no fallback or compaction can drop it.",
	}
	toolDefinitionLost = spec.Kind{
		ID: "tool-definition-lost", Requirement: "CORE-6", Severity: spec.Major,
		Title: "A tool, or part of its definition, is missing from a request",
		Why:   "The model cannot call the tool, or has to guess its parameters.",
		Fix:   "Offer every tool in every request. When restating a schema, keep names, types, nesting and what is required.",
	}
)

var frameCheck = Check{Kinds: kinds(systemTextMissing, toolDefinitionLost), Needs: needs(timeline.Frame), Run: checkFrames}

// checkFrames wants the system text and the whole of each tool in every request for work.
func checkFrames(j *judge) {
	var checked []byte
	for _, r := range j.Requests {
		if !replayable(r) {
			continue
		}
		if !strings.Contains(r.Request.System, j.Session.System) && !strings.Contains(timeline.Content(r.Request), j.Session.System) {
			j.flag(systemTextMissing, r.Received, "Request %d lacks the session's system text.", r.Number).
				compare("system", j.Session.System, r.Request.System)
		}
		if bytes.Equal(checked, r.Request.RawTools) {
			continue
		}
		checked = r.Request.RawTools
		offered := offeredTools(checked)
		for _, tool := range j.Session.Tools {
			if !slices.Contains(r.Request.Tools, tool.Name) {
				j.flag(toolDefinitionLost, r.Received, "Request %d does not offer the tool %s.", r.Number, tool.Name)
			} else if sent, read := offered[tool.Name]; read {
				checkTool(j, r, tool, sent)
			} else {
				j.unreadable[toolDefinitionLost.ID] = true
			}
		}
	}
}

func checkTool(j *judge, r *timeline.Request, tool protocol.Tool, sent offeredTool) {
	var want schema
	_ = json.Unmarshal(tool.Parameters, &want) // the rig wrote it
	lost := want.lostIn(*cmp.Or(sent.Parameters, sent.InputSchema, sent.JSONSchema, sent.SnakeJSONSchema, &schema{}), "")
	if !strings.Contains(sent.Description, tool.Description) {
		lost = "its description"
	}
	if lost != "" {
		j.flag(toolDefinitionLost, r.Received, "Request %d offers the tool %s without %s, so the model cannot know how to call it.",
			r.Number, tool.Name, lost)
	}
}

// offeredTool is an element of the tools of any dialect: a tool, or a wrapper of some.
type offeredTool struct {
	Name            string  `json:"name"`
	Description     string  `json:"description"`
	Parameters      *schema `json:"parameters"`
	InputSchema     *schema `json:"input_schema"`
	JSONSchema      *schema `json:"parametersJsonSchema"`
	SnakeJSONSchema *schema `json:"parameters_json_schema"`

	Function          *offeredTool  `json:"function"`
	Declarations      []offeredTool `json:"functionDeclarations"`
	SnakeDeclarations []offeredTool `json:"function_declarations"`
}

// offeredTools gives nothing for tools in a form that it cannot read, which are then not judged.
func offeredTools(raw []byte) map[string]offeredTool {
	var elements []offeredTool
	if json.Unmarshal(raw, &elements) != nil {
		return nil
	}
	byName := map[string]offeredTool{}
	for _, element := range elements {
		for _, tool := range append(slices.Concat(element.Declarations, element.SnakeDeclarations), *cmp.Or(element.Function, &element)) {
			byName[tool.Name] = tool
		}
	}
	return byName
}

// schema is what a tool's parameters must keep, however a runtime restates them for a provider.
type schema struct {
	Type       json.RawMessage   `json:"type"`
	Properties map[string]schema `json:"properties"`
	Required   []string          `json:"required"`
}

// lostIn names the first thing that the other schema lacks, or nothing.
func (s schema) lostIn(other schema, prefix string) string {
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		want := s.Properties[name]
		got, kept := other.Properties[name]
		switch {
		case !kept:
			return fmt.Sprintf("its parameter %s%s", prefix, name)
		case slices.Contains(s.Required, name) && !slices.Contains(other.Required, name):
			return fmt.Sprintf("saying that %s%s is required", prefix, name)
		case got.Type == nil:
			// It may have been restated with anyOf or $ref.
		case !want.sameTypeAs(got):
			return fmt.Sprintf("the type of %s%s", prefix, name)
		default:
			if lost := want.lostIn(got, prefix+name+"."); lost != "" {
				return lost
			}
		}
	}
	return ""
}

// sameTypeAs allows capitals, a null beside the type, and either word for a number.
func (s schema) sameTypeAs(other schema) bool {
	plain := func(raw []byte) string { return strings.ReplaceAll(strings.ToLower(string(raw)), "integer", "number") }
	first, _, _ := strings.Cut(strings.TrimLeft(plain(s.Type), `["`), `"`)
	return strings.Contains(plain(other.Type), first)
}
