package rig

import (
	"slices"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Mistake is a call that cannot run, in a reply that the provider delivers as finished.
type Mistake string

// The mistakes. Only OpenAI's dialects carry arguments as a string, which can be anything.
const (
	UnknownTool  Mistake = "unknown_tool"
	BadArguments Mistake = "bad_arguments"
	// UnknownToolLast follows the sound calls of its step.
	UnknownToolLast Mistake = "unknown_tool_last"
)

// Mistakes lists the mistakes.
func Mistakes() []Mistake { return []Mistake{UnknownTool, BadArguments} }

// inventedCall is the call to an unknown tool. It has a result, for subjects that forward such calls.
var inventedCall = &timeline.Call{
	ID: timeline.InventedCallID, Name: "ring_bell", Arguments: `{"times":2}`,
	Result: protocol.ToolResult{Content: "there is no such tool", IsError: true},
}

// makeMistake puts the script's mistake into the first reply that can hold it. The model's next reply is sound,
// whatever it is told.
func (c *conversation) makeMistake(record *timeline.Request, reply *wire.Reply, dialect wire.Dialect) {
	at := slices.IndexFunc(reply.Parts, func(part wire.Part) bool { return part.Kind == wire.Call })
	if c.script.Mistake == "" || c.mistakes[len(c.mistakes)-1].Landed || at < 0 {
		return
	}
	call := &reply.Parts[at]
	switch {
	case c.script.Mistake == UnknownTool:
		call.Name, call.Arguments = inventedCall.Name, inventedCall.Arguments
		record.Calls = []*timeline.Call{inventedCall}
	case c.script.Mistake == UnknownToolLast:
		reply.Parts = append(reply.Parts, wire.Part{Kind: wire.Call, Name: inventedCall.Name, Arguments: inventedCall.Arguments})
		record.Calls, at = append(slices.Clone(record.Calls), inventedCall), len(reply.Parts)-1
	case c.script.Mistake == BadArguments && (dialect == wire.OpenAIChat || dialect == wire.OpenAIResponses):
		call.Arguments, reply.CutCall = `{"topic":"alpha tides", and so on`, true
		record.Calls = record.Calls[:1]
	default:
		return
	}
	reply.Parts, record.Mistake = reply.Parts[:at+1], true
	c.mistakes[len(c.mistakes)-1].Landed = true
}
