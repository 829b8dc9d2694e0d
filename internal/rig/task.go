package rig

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// newTask scripts a task of so many tool steps and an answer.
func (c *conversation) newTask(number, steps int) *timeline.Task {
	script := c.script
	task := &timeline.Task{Number: number, OddIDs: script.CallIDs != "", Steps: make([][]*timeline.Call, steps+1)}
	for step := range steps {
		for place := range max(script.Parallel, 1) {
			c.calls++
			call := &timeline.Call{ID: fmt.Sprint(c.calls), Marker: c.record.Tag.Mark(timeline.MarkCall, c.calls)}
			call.Name, call.Arguments = script.toolUse(c.calls, call.Marker)
			if script.Repeat && step > 0 && step == steps-1 && place == 0 {
				call.Name, call.Arguments = task.Steps[0][0].Name, task.Steps[0][0].Arguments
			}
			if script.BigIntegers {
				call.Arguments = strings.Replace(call.Arguments, ":1250}", ":"+bigInteger+"}", 1)
			}
			if script.Awkward && c.nullable {
				call.Arguments = strings.TrimSuffix(call.Arguments, "}") + `,"remark":"data: [DONE]\n\\n ﬁ²","due":null}`
			}
			if script.NoArguments && step == 0 && place == 0 {
				call.Name, call.Arguments = clockTool, ""
			}
			call.Result = script.result(call.Marker, c.calls, script.ToolErrors && place == 0)
			if script.EmptyResults && place == 0 {
				call.Result = protocol.ToolResult{}
			}
			task.Steps[step] = append(task.Steps[step], call)
		}
	}
	return task
}

const clockTool = "clock"

// hostedTools are the tools that the subject is given. With nullable they get a parameter that may be null. That is not
// the default, since not every runtime can translate such a schema.
func hostedTools(tag timeline.Tag, nullable, references bool) []protocol.Tool {
	author, definitions := `{"type":"object","properties":{"desk":{"type":"string"}}}`, ""
	if references {
		author, definitions = `{"$ref":"#/$defs/Author"}`, `,"$defs":{"Author":`+author+`}`+generatorKeywords
	}
	extra := ""
	if nullable {
		extra = `,"remark":{"type":"string"},"due":{"type":["string","null"]}`
	}
	return []protocol.Tool{
		{
			Name: "lookup", Description: tag.Mark(timeline.MarkSetting, 3) + " Look a topic up in the records.",
			Parameters: json.RawMessage(`{"type":"object","properties":{"topic":{"type":"string"},"limit":{"type":"number"},` +
				`"exact":{"type":"boolean"},"language":{"type":"string"},"tags":{"type":"array","items":{"type":"string"}},` +
				`"depth":{"type":"integer"}` + extra + `},"required":["topic"]}`),
		},
		{
			Name: "write_note", Description: "Add a note to the log book.",
			Parameters: json.RawMessage(`{"type":"object","properties":{"body":{"type":"string"},"priority":{"type":"integer"},` +
				`"pinned":{"type":"boolean"},"folder":{"type":"string"},` +
				`"author":` + author + `,"fee":{"type":"integer"}` + extra + `},"required":["body"]` + definitions + `}`),
		},
		{Name: clockTool, Description: "Tell the time.", Parameters: json.RawMessage(`{"type":"object","properties":{}}`)},
	}
}

// toolUse is the plain call with that serial number, as the script changes it.
func (s Script) toolUse(serial int, marker string) (name, arguments string) {
	if s.OneTool {
		serial = 1
	}
	name, arguments = toolUse(serial, marker+prose(s.ArgumentTokens))
	if s.Misleading {
		arguments = misleadingArguments.Replace(arguments)
	}
	if s.Source {
		arguments = sourceArguments.Replace(arguments)
	}
	return name, arguments
}

// toolUse alternates the tools. The arguments are built so that a runtime which patches up a cut call gets something
// that passes the tool's schema: the one required property comes first and is long, and the last value is a number that
// is still a number when it is cut.
func toolUse(serial int, marker string) (name, arguments string) {
	if serial%2 == 1 {
		return "lookup", fmt.Sprintf(`{"topic":"alpha tides at 東京 🌊 for <east> & \"west\" piers %s",`+
			`"limit":3.0,"exact":false,"language":"","tags":[],"depth":1250}`, marker)
	}
	return "write_note", fmt.Sprintf(`{"body":"Größe checked ✓\nberth 七 is free from noon until the evening %s",`+
		`"priority":0,"pinned":true,"author":{"desk":"B"},"fee":1250}`, marker)
}
