package protocol

import "encoding/json"

// Prompt is the params of session/prompt. Its result is an Outcome.
type Prompt struct {
	Session string  `json:"session"`
	Text    string  `json:"text"`
	Images  []Image `json:"images,omitempty"`
	// Continue, with no text, runs the continuation that a resumed session still has pending.
	Continue bool `json:"continue,omitempty"`
}

// Image is a picture in a prompt or in a tool's result.
type Image struct {
	// MediaType is image/png, image/jpeg or image/webp, which every dialect takes.
	MediaType string `json:"media_type"`
	// Data is the file's bytes in standard base64.
	Data string `json:"data"`
}

// Status is how a prompt ended.
type Status string

// The statuses.
const (
	Completed  Status = "completed"  // the model finished its answer
	Incomplete Status = "incomplete" // it stopped short: a limit, a refusal or an empty answer
	Failed     Status = "failed"
	Cancelled  Status = "cancelled"
)

// Statuses lists every status.
func Statuses() []Status { return []Status{Completed, Incomplete, Failed, Cancelled} }

// Outcome is the one result of a prompt.
type Outcome struct {
	Status Status `json:"status"`
	// Text is the text of the last reply.
	Text string `json:"text,omitempty"`
	// Error is required with Failed, and gives the reason for Incomplete.
	Error *Error `json:"error,omitempty"`
	// Provider and Model name who gave the last reply.
	Provider string `json:"provider,omitempty"`
	Model    string `json:"model,omitempty"`
}

// Error is why a prompt did not complete.
type Error struct {
	Message string     `json:"message"`
	Class   ErrorClass `json:"class,omitempty"`
	// The valve's counters, each required of a subject that declares CanValve.
	MidturnBreaks       *int `json:"midturn_breaks,omitempty"`
	ProviderCompactions *int `json:"provider_compactions,omitempty"`
	NeedsRebuild        bool `json:"needs_rebuild,omitempty"`
}

// ErrorClass groups failures by the recovery that suits them.
type ErrorClass string

// The classes.
const (
	ClassConnection     ErrorClass = "connection" // refused, or lost before any response
	ClassServer         ErrorClass = "server"
	ClassOverloaded     ErrorClass = "overloaded"
	ClassRateLimit      ErrorClass = "rate_limit"
	ClassAuth           ErrorClass = "auth"
	ClassQuota          ErrorClass = "quota"
	ClassInvalidRequest ErrorClass = "invalid_request"
	ClassOverflow       ErrorClass = "overflow" // the request is too large, whatever the status
	ClassRefusal        ErrorClass = "refusal"
	ClassStall          ErrorClass = "stall"
	ClassBrokenStream   ErrorClass = "broken_stream" // cut, reset or malformed after the headers
	ClassEmpty          ErrorClass = "empty"
	ClassLimit          ErrorClass = "limit" // output, step or continuation limit
	ClassUnknown        ErrorClass = "unknown"
)

// ErrorClasses lists every class.
func ErrorClasses() []ErrorClass {
	return []ErrorClass{
		ClassConnection, ClassServer, ClassOverloaded, ClassRateLimit, ClassAuth, ClassQuota,
		ClassInvalidRequest, ClassOverflow, ClassRefusal, ClassStall, ClassBrokenStream,
		ClassEmpty, ClassLimit, ClassUnknown,
	}
}

// ToolCall is the params of tool/call, whose result is a ToolResult, and of tool/approve,
// whose result is an Approval.
type ToolCall struct {
	Session string `json:"session"`
	AgentID string `json:"agent_id,omitempty"`
	CallID  string `json:"call_id,omitempty"`
	Name    string `json:"name"`
	// Arguments is the parsed JSON object, not a string that holds one.
	Arguments json.RawMessage `json:"arguments"`
}

// ToolResult is what a tool returned.
type ToolResult struct {
	Content string  `json:"content"`
	IsError bool    `json:"is_error,omitempty"`
	Images  []Image `json:"images,omitempty"`
}

// Approval is the user's decision on one call.
type Approval struct {
	Approved bool `json:"approved"`
	// Arguments, if given, are what the call must run with in place of the model's.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Reason says why a call was denied. The model must be told it.
	Reason string `json:"reason,omitempty"`
}

// EventType is the kind of an Event.
type EventType string

// The events.
const (
	EventText         EventType = "text"          // Text is shown to the user
	EventDiscard      EventType = "discard"       // the text of the unfinished reply is withdrawn
	EventFallback     EventType = "fallback"      // From failed and To is next
	EventContextBreak EventType = "context_break" // the valve broke the turn at Reading
	EventWarning      EventType = "warning"       // Code and Message
)

// EventTypes lists every kind of event.
func EventTypes() []EventType {
	return []EventType{EventText, EventDiscard, EventFallback, EventContextBreak, EventWarning}
}

// The warning codes that have a set meaning.
const (
	WarnNoUsage         = "no_usage"
	WarnContinuationCap = "continuation_cap"
	WarnTornRecord      = "torn_record"
	WarnHistoryDropped  = "history_dropped"
)

// Event is the params of the session/event notification.
type Event struct {
	Session string    `json:"session"`
	Type    EventType `json:"type"`
	Text    string    `json:"text,omitempty"`
	From    string    `json:"from,omitempty"`
	To      string    `json:"to,omitempty"`
	Reading int       `json:"reading,omitempty"`
	// Continuation is the prompt that a break armed. It is empty for a break at a final answer.
	Continuation string `json:"continuation,omitempty"`
	Code         string `json:"code,omitempty"`
	Message      string `json:"message,omitempty"`
}
