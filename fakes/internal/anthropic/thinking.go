package anthropic

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	// layoutNote records, by model and call id, how thinking and calls were arranged in a reply.
	layoutNote = "anthropic layout"
	modified   = "%s: `thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified. " +
		"These blocks must remain as they were in the original response."
)

// Issue implements dialect.Codec.
func (Codec) Issue(req *wire.Request, reply wire.Reply, p dialect.Provider) []wire.Part {
	return Issue(req, reply.Parts, "toolu_01", p)
}

// Issue gives Claude's parts their signatures, and ids that begin with a prefix.
func Issue(req *wire.Request, parts []wire.Part, idPrefix string, p dialect.Provider) []wire.Part {
	history := histories(req, p)
	for i := range parts {
		switch part := &parts[i]; part.Kind {
		case wire.Call:
			part.ID = p.CallID(part.ID, idPrefix, 22)
		case wire.Reasoning:
			if part.Redacted {
				part.Text = ""
			}
			part.Signature = p.Sign(part.Signature, claim(*part, history(len(req.Messages))))
		case wire.Compaction:
			part.Text = cmp.Or(part.Text, "Summary of the conversation so far.")
			part.Signature = p.Sign(part.Signature, claim(*part, ""))
		}
	}
	if call := dialect.First(parts, wire.Call); p.Strict.ThinkingKept && call >= 0 {
		p.Note(layoutNote, req.Model+" "+parts[call].ID, layout(parts))
	}
	return parts
}

// claim makes thinking portable, since Anthropic accepts its signatures under any key and on any of its platforms.
func claim(part wire.Part, history string) dialect.Claim {
	switch {
	case part.Kind == wire.Compaction:
		return dialect.Claim{Purpose: "anthropic compaction"}
	case part.Redacted:
		return dialect.Claim{Purpose: "anthropic redacted", History: history, Portable: true}
	}
	return dialect.Claim{Purpose: "anthropic thinking", Text: part.Text, History: history, Portable: true}
}

// layout spells the order of thinking (t) and calls (c).
func layout(parts []wire.Part) string {
	var letters []byte
	for _, part := range parts {
		switch part.Kind {
		case wire.Reasoning:
			letters = append(letters, 't')
		case wire.Call:
			letters = append(letters, 'c')
		}
	}
	return string(letters)
}

// histories returns a function that digests all that comes before message n, for rising n.
// Cache markers and the spelling of arguments are left out, since sound clients change them.
func histories(req *wire.Request, p dialect.Provider) func(n int) string {
	if !p.Strict.PrefixBinding {
		return func(int) string { return "" }
	}
	sum := sha256.New()
	fmt.Fprintf(sum, "%q", req.System)
	for _, tool := range req.Offered {
		fmt.Fprintf(sum, "%q%q%s", tool.Name, tool.Description, tool.Parameters)
	}
	done := 0
	return func(n int) string {
		for ; done < n; done++ {
			for _, part := range req.Messages[done].Parts {
				if part.Kind != wire.Reasoning {
					fmt.Fprintf(sum, "%s%s%q%q%q", req.Messages[done].Role, part.Kind, part.Text, part.ID, part.Name)
				}
			}
		}
		return string(sum.Sum(nil))
	}
}

func checkThinking(req *wire.Request, turns []turn, thinking jsontree.Value, p dialect.Provider) *dialect.Refusal {
	if thinking.Get("block_binding").Get("prefix_mismatch_behavior").Str() == "drop_block" {
		p.Strict.PrefixBinding = false
	}
	history := histories(req, p)
	for i, t := range turns {
		for _, b := range t.blocks {
			if b.Kind != wire.Reasoning && b.Signature == "" {
				continue
			}
			bound := ""
			if b.Kind == wire.Reasoning {
				bound = history(t.first)
			}
			if refusal := judge(b, p.Verify(b.Signature, claim(b.Part, bound)), i >= len(turns)-2); refusal != nil {
				return refusal
			}
		}
	}
	if last := len(turns) - 1; p.Strict.ThinkingKept && last > 0 && thinking.Get("type").Str() != "disabled" {
		return checkKept(req.Model, turns[last-1], p)
	}
	return nil
}

func judge(b block, verdict dialect.Verdict, latest bool) *dialect.Refusal {
	switch {
	case verdict == dialect.Valid:
		return nil
	case verdict == dialect.HistoryChanged:
		return refuse(dialect.Reasoning, "%s: Invalid `signature` in `thinking` block. The block is bound to a different conversation.", b.path())
	case verdict == dialect.TextChanged && latest:
		return refuse(dialect.Reasoning, modified, b.path())
	case b.Kind == wire.Compaction:
		return refuse(dialect.Reasoning, "%s: Invalid `encrypted_content` in `compaction` block", b.path())
	case b.Redacted:
		return refuse(dialect.Reasoning, "%s: Invalid `data` in `redacted_thinking` block", b.path())
	}
	return refuse(dialect.Reasoning, "%s: Invalid `signature` in `thinking` block", b.path())
}

// checkKept checks that the turn whose calls are being answered has its thinking, in place.
func checkKept(model string, t turn, p dialect.Provider) *dialect.Refusal {
	call := slices.IndexFunc(t.blocks, func(b block) bool { return b.Kind == wire.Call })
	if call < 0 {
		return nil
	}
	parts := make([]wire.Part, len(t.blocks))
	for i, b := range t.blocks {
		parts[i] = b.Part
	}
	issued, _ := p.Recall(layoutNote, model+" "+t.blocks[call].ID)
	switch got := layout(parts); {
	// A client may leave out a call that was cut short, so a beginning of the layout will do.
	case !strings.Contains(issued, "t") || strings.HasPrefix(issued, got):
		return nil
	case strings.Contains(got, "t"):
		return refuse(dialect.Reasoning, modified, t.blocks[0].path())
	}
	found := "text"
	if call == 0 {
		found = "tool_use"
	}
	return refuse(dialect.Reasoning, "%s.type: Expected `thinking` or `redacted_thinking`, but found `%s`. When `thinking` is enabled, "+
		"a final `assistant` message must start with a thinking block.", t.blocks[0].path(), found)
}
