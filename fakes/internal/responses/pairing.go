package responses

import (
	"slices"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/openai"
	"github.com/turndrill/turndrill/fakes/wire"
)

// notFromModel are the items that cannot be what a reasoning item led to.
var notFromModel = []string{"user", "system", "developer", resultItem}

func canFollow(next dialect.Item, stored bool) bool {
	return !slices.Contains(notFromModel, next.Type) && (!stored || next.Type != messageItem || next.ID != "")
}

// checkItems checks that item ids are unique, and that reasoning and its partner come together.
// Where items are stored, a message that has lost its id is not the partner.
func checkItems(items []dialect.Item, stored bool) *dialect.Refusal {
	seen := map[string]bool{}
	for i, item := range items {
		switch {
		case item.ID == "":
			continue
		case seen[item.ID]:
			return openai.Refuse(dialect.ID, "input", "", "Duplicate item found with id %s. Remove duplicate items from your input and try again.", item.ID)
		case item.Follows != "" && !seen[item.Follows]:
			return openai.Refuse(dialect.Reasoning, "input", "",
				"Item '%s' of type '%s' was provided without its required 'reasoning' item: '%s'.", item.ID, item.Type, item.Follows)
		case item.Type == reasoningItem && (i == len(items)-1 || !canFollow(items[i+1], stored)):
			return openai.Refuse(dialect.Reasoning, "input", "", "Item '%s' of type 'reasoning' was provided without its required following item.", item.ID)
		}
		seen[item.ID] = true
	}
	return nil
}

// checkPairing checks that each call has a later result, and each result an earlier call.
// unseen lets a result answer a call that is not among the messages.
func checkPairing(messages []wire.Message, unseen bool) *dialect.Refusal {
	answered := map[string]bool{}
	var calls []string
	for _, message := range messages {
		for _, part := range message.Parts {
			switch part.Kind {
			case wire.Call:
				answered[part.ID] = false
				calls = append(calls, part.ID)
			case wire.Media:
				// A built-in tool's call, such as a tool search, may be answered as a function's is.
				answered[part.ID] = true
			case wire.Result:
				if _, called := answered[part.ID]; !called && !unseen {
					return openai.Refuse(dialect.Pairing, "input", "", "No tool call found for function call output with call_id %s.", part.ID)
				}
				answered[part.ID] = true
			}
		}
	}
	for _, id := range calls {
		if !answered[id] {
			return openai.Refuse(dialect.Pairing, "input", "", "No tool output found for function call %s.", id)
		}
	}
	return nil
}
