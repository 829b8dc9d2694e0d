package check

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/turndrill/turndrill/fakes/wire"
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
		Fix:   "Offer every tool in every request. When restating a schema, keep names, types, nesting, $defs and what is required.",
	}
)

var frameCheck = Check{Kinds: kinds(systemTextMissing, toolDefinitionLost), Needs: needs(timeline.Frame),
	Run: checkFrames}

// checkFrames wants the system text and the whole of each tool in every request for work.
func checkFrames(j *judge) {
	var checked []byte
	for _, r := range j.Requests {
		if !replayable(r) {
			continue
		}
		if !strings.Contains(r.Request.System, j.Session.System) &&
			!strings.Contains(timeline.Content(r.Request), j.Session.System) {
			j.flag(systemTextMissing, r.Received, "Request %d lacks the session's system text.", r.Number).
				compare("system", j.Session.System, r.Request.System)
		}
		if checked != nil && bytes.Equal(checked, r.Request.RawTools) {
			continue
		}
		checked = r.Request.RawTools
		for _, tool := range j.Session.Tools {
			checkTool(j, r, tool)
		}
	}
}

func checkTool(j *judge, r *timeline.Request, tool protocol.Tool) {
	at := slices.IndexFunc(r.Request.Offered, func(offered wire.Tool) bool { return offered.Name == tool.Name })
	if at < 0 {
		j.flag(toolDefinitionLost, r.Received, "Request %d does not offer the tool %s.", r.Number, tool.Name)
		return
	}
	sent := r.Request.Offered[at]
	var want, got schema
	_ = json.Unmarshal(tool.Parameters, &want) // the rig wrote it
	if len(sent.Parameters) > 0 && json.Unmarshal([]byte(sent.Parameters), &got) != nil {
		j.unreadable[toolDefinitionLost.ID] = true
		return
	}
	lost := want.inlined(want, mostReferences).lostIn(got.inlined(got, mostReferences), "")
	if !strings.Contains(sent.Description, tool.Description) {
		lost = "its description"
	}
	if lost != "" {
		j.flag(toolDefinitionLost, r.Received,
			"Request %d offers the tool %s without %s, so the model cannot know how to call it.",
			r.Number, tool.Name, lost)
	}
}

// schema is what a tool's parameters must keep, however a runtime restates them for a provider.
type schema struct {
	Type       json.RawMessage   `json:"type"`
	Properties map[string]schema `json:"properties"`
	Required   []string          `json:"required"`
	// Gemini's own form of a schema writes ref and defs with no dollar sign.
	Ref         string            `json:"$ref"`
	BareRef     string            `json:"ref"`
	Defs        map[string]schema `json:"$defs"`
	BareDefs    map[string]schema `json:"defs"`
	Definitions map[string]schema `json:"definitions"`
	AnyOf       json.RawMessage   `json:"anyOf"`
	OneOf       json.RawMessage   `json:"oneOf"`
	AllOf       json.RawMessage   `json:"allOf"`
}

// mostReferences bounds the references that are followed on one path, since a schema may refer to itself.
const mostReferences = 3

// inlined puts each definition in the place of the references to it. One that leads nowhere leaves an empty schema.
func (s schema) inlined(root schema, references int) schema {
	if ref := cmp.Or(s.Ref, s.BareRef); ref != "" && references > 0 {
		for _, definitions := range []map[string]schema{root.Defs, root.BareDefs, root.Definitions} {
			if defined, ok := definitions[path.Base(ref)]; ok {
				return defined.inlined(root, references-1)
			}
		}
		s.Ref, s.BareRef = "", ""
	}
	s.Properties = maps.Clone(s.Properties)
	for name, property := range s.Properties {
		s.Properties[name] = property.inlined(root, references)
	}
	return s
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
		case got.AnyOf != nil || got.OneOf != nil || got.AllOf != nil:
			// It has been restated as a choice, often to allow null.
		case got.Type != nil && !want.sameTypeAs(got):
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
