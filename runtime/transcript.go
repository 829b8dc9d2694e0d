package runtime

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

// interrupted is a call's result until the real one is recorded, so that the transcript is
// valid wherever the process dies.
const interrupted = "interrupted: the tool was started but its result is unknown; it may have taken effect"

// record is one change to a session, and one line of its history file. What must survive a
// kill together, such as a reply and the break that it caused, shares a record.
type record struct {
	Settings    *settings         `json:"settings,omitempty"`
	Prompt      string            `json:"prompt,omitempty"`
	Images      []protocol.Image  `json:"images,omitempty"`
	Reply       *provider.Message `json:"reply,omitempty"`
	Break       *contextBreak     `json:"break,omitempty"`
	Result      *toolResult       `json:"result,omitempty"`
	Compactions int               `json:"compactions,omitempty"`
	// Pending is what the model is told of a call if the process dies before its Result.
	Pending *toolResult `json:"pending,omitempty"`
	// Rebuilt stands in requests for all the messages so far.
	Rebuilt []provider.Message `json:"rebuilt,omitempty"`
	Report  *protocol.Report   `json:"report,omitempty"`
}

// settings are what a switch can change.
type settings struct {
	Model     protocol.Model     `json:"model"`
	Reasoning protocol.Reasoning `json:"reasoning"`
}

type contextBreak struct {
	Reading      int    `json:"reading"`
	Continuation string `json:"continuation,omitempty"`
}

// toolResult answers a call of the latest reply.
type toolResult struct {
	CallID string `json:"call_id"`
	protocol.ToolResult
}

// transcript is a session's committed state: the sum of its records.
type transcript struct {
	settings
	messages []provider.Message
	// prompt is the user's latest.
	prompt  string
	callIDs map[string]bool
	// awaited maps each call of the latest reply that has no result yet to its place.
	awaited map[string]int
	// rebuilt replaces messages[:rebuiltUpTo] in requests.
	rebuilt     []provider.Message
	rebuiltUpTo int
	// armed is the break whose continuation has had no reply yet.
	armed               contextBreak
	needsRebuild        bool
	breaks, compactions int
	reports             []protocol.Report
}

func (t *transcript) apply(r record) {
	if r.Settings != nil {
		t.settings = *r.Settings
	}
	if r.Prompt != "" {
		t.messages = append(t.messages, userMessage(r.Prompt, r.Images...))
		t.prompt, t.armed, t.awaited = r.Prompt, contextBreak{}, nil
	}
	if r.Reply != nil {
		t.addReply(*r.Reply)
		t.armed = contextBreak{}
	}
	if r.Break != nil {
		t.breaks++
		t.needsRebuild = true
		if r.Break.Continuation != "" {
			t.armed = *r.Break
		}
	}
	if result := cmp.Or(r.Result, r.Pending); result != nil {
		part := &t.messages[len(t.messages)-1].Parts[t.awaited[result.CallID]]
		part.Text, part.IsError, part.Images = result.Content, result.IsError, result.Images
	}
	if r.Result != nil {
		delete(t.awaited, r.Result.CallID)
	}
	if r.Rebuilt != nil {
		t.rebuilt, t.rebuiltUpTo, t.needsRebuild = r.Rebuilt, len(t.messages), false
	}
	if r.Report != nil {
		t.reports, t.awaited = append(t.reports, *r.Report), nil
	}
	t.compactions += r.Compactions
}

func (t *transcript) addReply(reply provider.Message) {
	if t.callIDs == nil {
		t.callIDs = map[string]bool{}
	}
	t.messages, t.awaited = append(t.messages, reply), map[string]int{}
	results := provider.Message{Role: protocol.RoleTool}
	for i, call := range partsOf(reply, provider.Call) {
		t.callIDs[call.CallID], t.awaited[call.CallID] = true, i
		results.Parts = append(results.Parts, provider.Part{
			Kind: provider.Result, CallID: call.CallID, Name: call.Name, Text: interrupted, IsError: true,
		})
	}
	if len(results.Parts) > 0 {
		t.messages = append(t.messages, results)
	}
}

// load applies a saved record, unless it cannot follow the earlier ones.
func (t *transcript) load(data []byte) error {
	var r record
	if err := json.Unmarshal(data, &r); err != nil {
		return err
	}
	if r.Reply != nil && !t.awaitsReply() {
		return errors.New("a reply follows no prompt or result")
	}
	if result := cmp.Or(r.Result, r.Pending); result != nil {
		if _, ok := t.awaited[result.CallID]; !ok || r.Prompt != "" || r.Reply != nil {
			return errors.New("a result answers no call")
		}
	}
	if r.Report != nil && r.Report.Status == protocol.Completed && t.awaitsReply() {
		return errors.New("a completed prompt has no answer")
	}
	t.apply(r)
	return nil
}

func (t *transcript) awaitsReply() bool {
	return len(t.messages) > 0 && t.messages[len(t.messages)-1].Role != protocol.RoleAssistant
}

// withDistinctIDs gives an id to each call that has none, or has one that is taken.
func (t *transcript) withDistinctIDs(parts []provider.Part) []provider.Part {
	parts = slices.Clone(parts)
	used := map[string]bool{"": true}
	for i := range parts {
		p := &parts[i]
		if p.Kind != provider.Call {
			continue
		}
		for n := len(t.callIDs) + 1; used[p.CallID] || t.callIDs[p.CallID]; n++ {
			p.CallID = fmt.Sprintf("call_local_%d", n)
		}
		used[p.CallID] = true
	}
	return parts
}

// view is the messages of the next request to p.
func (t *transcript) view(p protocol.Provider) []provider.Message {
	messages, reader := slices.Concat(t.rebuilt, t.messages[t.rebuiltUpTo:]), issuer(p)
	for i, m := range messages {
		if m.Issuer != reader {
			messages[i] = portable(m)
		}
	}
	return messages
}

// issuer tells providers and models apart. The address is hashed, since it may hold a password.
func issuer(p protocol.Provider) string {
	sum := sha256.Sum256([]byte(string(p.Dialect) + " " + p.BaseURL))
	return fmt.Sprintf("%s/%s/%x", p.Name, p.Model.ID, sum[:6])
}

// portable returns a copy of m without what only its issuer may see.
func portable(m provider.Message) provider.Message {
	out := provider.Message{Role: m.Role}
	for _, p := range m.Parts {
		if p.Kind != provider.Reasoning && p.Kind != provider.Compaction {
			p.Private = nil
			out.Parts = append(out.Parts, p)
		}
	}
	return out
}

// history is the whole transcript, less the results of tools that are still running.
func (t *transcript) history() []protocol.Message {
	out := make([]protocol.Message, 0, len(t.messages))
	for _, m := range t.messages {
		for _, p := range partsOf(m, provider.Result) {
			if _, running := t.awaited[p.CallID]; !running {
				out = append(out, protocol.Message{Role: m.Role, Text: p.Text, Images: slices.Clone(p.Images), CallID: p.CallID})
			}
		}
		if m.Role == protocol.RoleTool {
			continue
		}
		entry := protocol.Message{Role: m.Role, Text: m.Text(), Images: m.Images()}
		for _, p := range partsOf(m, provider.Call) {
			entry.Calls = append(entry.Calls, protocol.Call{ID: p.CallID, Name: p.Name, Arguments: slices.Clone(p.Arguments)})
		}
		out = append(out, entry)
	}
	return out
}

func userMessage(text string, images ...protocol.Image) provider.Message {
	part := provider.Part{Kind: provider.Text, Text: text, Images: images}
	return provider.Message{Role: protocol.RoleUser, Parts: []provider.Part{part}}
}

func partsOf(m provider.Message, kind provider.Kind) []provider.Part {
	return slices.DeleteFunc(slices.Clone(m.Parts), func(p provider.Part) bool { return p.Kind != kind })
}
