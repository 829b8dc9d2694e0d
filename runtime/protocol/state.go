package protocol

import "encoding/json"

// State is the result of session/state.
type State struct {
	Session string `json:"session"`
	AgentID string `json:"agent_id"`
	// Model is the primary's model, and Trigger the valve's trigger for it.
	Model     Model     `json:"model"`
	Trigger   int       `json:"trigger,omitempty"`
	Reasoning Reasoning `json:"reasoning"`
	Header    RunHeader `json:"header"`
	// Reports has one entry for each prompt that ended, oldest first.
	Reports             []Report `json:"reports,omitempty"`
	MidturnBreaks       int      `json:"midturn_breaks"`
	ProviderCompactions int      `json:"provider_compactions"`
	// NeedsRebuild is true from a break until the history has been rebuilt.
	NeedsRebuild bool `json:"needs_rebuild,omitempty"`
	// Continuation is the armed prompt, from a break until a reply to it is committed.
	Continuation string `json:"continuation,omitempty"`
	// History is the whole stored transcript, whatever compaction leaves out of requests.
	History []Message `json:"history"`
}

// RunHeader is what a user interface would show at the top of the run.
type RunHeader struct {
	AgentID   string    `json:"agent_id"`
	Model     Model     `json:"model"`
	Reasoning Reasoning `json:"reasoning"`
}

// Report records who served a prompt. Later switches do not change it.
type Report struct {
	Status    Status    `json:"status"`
	Model     Model     `json:"model"`
	Reasoning Reasoning `json:"reasoning"`
}

// Role is who a Message is from.
type Role string

// The roles.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// Message is one entry of the stored transcript. A tool's message holds one result as Text.
type Message struct {
	Role   Role    `json:"role"`
	Text   string  `json:"text,omitempty"`
	Images []Image `json:"images,omitempty"`
	Calls  []Call  `json:"calls,omitempty"`
	CallID string  `json:"call_id,omitempty"`
}

// Call is a tool call in the stored transcript.
type Call struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}
