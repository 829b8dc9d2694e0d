package runtime

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

func keepParts(parts []provider.Part, keep func(provider.Part) bool) []provider.Part {
	return slices.DeleteFunc(slices.Clone(parts), func(p provider.Part) bool { return !keep(p) })
}

// editParts returns a copy of the messages with the parts for which edit returns true, as it left them.
func editParts(messages []provider.Message, edit func(provider.Message, *provider.Part) bool) []provider.Message {
	messages = slices.Clone(messages)
	for i, m := range messages {
		messages[i].Parts = nil
		for _, p := range m.Parts {
			if edit(m, &p) {
				messages[i].Parts = append(messages[i].Parts, p)
			}
		}
	}
	return messages
}

func upToFirstCall(parts []provider.Part) []provider.Part {
	if at := slices.IndexFunc(parts, func(p provider.Part) bool { return p.Kind == provider.Call }); at >= 0 {
		return parts[:at+1]
	}
	return parts
}

// withoutEarlierSteps takes the tool steps of earlier prompts out, but for their parts of the spared kinds.
func withoutEarlierSteps(messages []provider.Message, spared ...provider.Kind) (kept []provider.Message) {
	earlier := false
	for _, m := range slices.Backward(messages) {
		if earlier && (m.Role == protocol.RoleTool || len(partsOf(m, provider.Call)) > 0) {
			m.Parts = keepParts(m.Parts, func(p provider.Part) bool { return slices.Contains(spared, p.Kind) })
		}
		if len(m.Parts) > 0 {
			kept = append(kept, m)
		}
		earlier = earlier || m.Role == protocol.RoleUser
	}
	slices.Reverse(kept)
	return kept
}

// lastPrompts drops the oldest prompts until at most n messages, or one prompt, are left.
func lastPrompts(messages []provider.Message, n int) []provider.Message {
	start := 0
	for i, m := range messages {
		if m.Role == protocol.RoleUser && len(messages)-start > n {
			start = i
		}
	}
	return messages[start:]
}

func regrouped(messages []provider.Message) []provider.Message {
	order := []provider.Kind{provider.Reasoning, provider.Text, provider.Call}
	for i, m := range messages {
		messages[i].Parts = slices.SortedStableFunc(slices.Values(m.Parts), func(a, b provider.Part) int {
			return slices.Index(order, a.Kind) - slices.Index(order, b.Kind)
		})
	}
	return messages
}

// lastEntries counts a reply as one entry and each result as one, as Chat Completions lists them.
func lastEntries(step []provider.Message, n int) []provider.Message {
	if step == nil || len(step[1].Parts) < n {
		return step
	}
	results := step[1]
	results.Parts = results.Parts[len(results.Parts)-n:]
	return []provider.Message{results}
}

func inMapOrder(tools []protocol.Tool) []protocol.Tool {
	byName := map[string]protocol.Tool{}
	for _, t := range tools {
		byName[t.Name] = t
	}
	return slices.Collect(maps.Values(byName))
}

func withPropertiesInMapOrder(tools []protocol.Tool) []protocol.Tool {
	tools = slices.Clone(tools)
	for i, t := range tools {
		var schema, properties map[string]json.RawMessage
		if json.Unmarshal(t.Parameters, &schema) != nil || json.Unmarshal(schema["properties"], &properties) != nil {
			continue
		}
		var members []string
		for name, property := range properties {
			members = append(members, fmt.Sprintf("%q:%s", name, property))
		}
		tools[i].Parameters = bytes.Replace(t.Parameters, schema["properties"], []byte("{"+strings.Join(members, ",")+"}"), 1)
	}
	return tools
}

// reserialised sorts keys, writes 1.0 as 1 and escapes <, as a round trip through a map does.
// reserialised sorts the members and escapes the strings afresh. Long numbers keep their digits.
func reserialised(arguments json.RawMessage) json.RawMessage {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(arguments, &members)
	for name, member := range members {
		if len(member) < len("9007199254740993") || member[0] < '0' || member[0] > '9' {
			members[name] = throughFloats(member)
		}
	}
	out, _ := json.Marshal(members)
	return out
}

func throughFloats(arguments json.RawMessage) json.RawMessage {
	var parsed any
	_ = json.Unmarshal(arguments, &parsed)
	out, _ := json.Marshal(parsed)
	return out
}

func withoutFalsy(arguments json.RawMessage) json.RawMessage {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(arguments, &members)
	maps.DeleteFunc(members, func(_ string, v json.RawMessage) bool {
		return slices.Contains([]string{"false", "0", `""`, "null", "[]"}, string(v))
	})
	out, _ := json.Marshal(members)
	return out
}

// repairJSON does what parsers of partial JSON do: it closes what is open, and backs up until that parses.
func repairJSON(cut []byte) []byte {
	for end := len(cut); end > 0; end-- {
		for _, closing := range []string{"", "}", `"}`, "]}", `"]}`, "}}", `"}}`} {
			if repaired := slices.Concat(cut[:end], []byte(closing)); json.Valid(repaired) {
				return repaired
			}
		}
	}
	return nil
}

func withoutNulls(arguments json.RawMessage) json.RawMessage {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(arguments, &members)
	maps.DeleteFunc(members, func(_ string, v json.RawMessage) bool { return string(v) == "null" })
	out, _ := json.Marshal(members)
	return out
}

// textApart gives the text of each reply with calls a message of its own, even if there is none.
func textApart(messages []provider.Message) (split []provider.Message) {
	for _, m := range messages {
		if calls := partsOf(m, provider.Call); len(calls) > 0 {
			split, m.Parts = append(split, provider.Message{Role: m.Role, Parts: partsOf(m, provider.Text)}), calls
		}
		split = append(split, m)
	}
	return split
}

// keepDraft stores what came of an unfinished reply, with no results for its calls.
func (r *run) keepDraft() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.extra.draft) > 0 && r.log.awaitsReply() {
		r.log.messages = append(r.log.messages, provider.Message{Role: protocol.RoleAssistant, Parts: r.extra.draft, Issuer: issuer(r.current())})
	}
}
