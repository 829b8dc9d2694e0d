package anthropic

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	// versionWithoutSampling is the first API version with no temperature, top_p or top_k.
	versionWithoutSampling = "2026-10-21"
	leastThinkingBudget    = 1024
	mostCacheMarkers       = 4
)

// foreignFields are other dialects' settings. Other unknown fields pass, since they may be newer than the fakes.
var foreignFields = []string{
	"max_completion_tokens", "max_output_tokens", "reasoning_effort", "reasoning", "response_format", "stream_options",
	"parallel_tool_calls", "frequency_penalty", "presence_penalty", "n", "seed", "stop", "user", "store", "include",
	"input", "instructions", "previous_response_id", "prompt_cache_key", "contents", "generationConfig",
}

func decodeSettings(req *wire.Request, body jsontree.Value) {
	choice, tools, output := body.Get("tool_choice"), body.Get("tools"), body.Get("output_config")
	kind, schema := choice.Get("type").Str(), cmp.Or(output.Get("format"), body.Get("output_format")).Get("schema")
	// On a cloud, the path may have said these already.
	req.Model, req.Stream = cmp.Or(req.Model, body.Get("model").Str()), req.Stream || body.Get("stream").True()
	req.RawTools = tools.Raw()
	req.Options = wire.Options{
		MaxOutputTokens: body.Get("max_tokens").Int(),
		Effort:          strings.ToLower(output.Get("effort").Str()),
		Summary:         body.Get("thinking").Get("display").Str(),
		SerialCalls:     choice.Get("disable_parallel_tool_use").True(),
		ToolsOff:        kind == "none",
		MustCall:        kind == "any" || kind == "tool",
		JSONAnswer:      schema.Present(),
		AnswerSchema:    schema.JSON(),
		ServiceTier:     body.Get("service_tier").Str(),
	}
	if kind == "tool" {
		req.Options.CallOneOf = []string{choice.Get("name").Str()}
	}
	for _, tool := range tools.Items() {
		dialect.Offer(req, wire.Tool{
			Name: tool.Get("name").Str(), Description: tool.Get("description").Str(),
			Parameters: tool.Get("input_schema").JSON(), BuiltIn: cmp.Or(tool.Get("type").Str(), "custom") != "custom",
		})
	}
	findMarkers(req, tools, -1, "tools", "")
	findMarkers(req, body.Get("system"), -1, "system", "")
}

// findMarkers notes the cache markers on a list of blocks, and inside those that are results.
func findMarkers(req *wire.Request, blocks jsontree.Value, message int, path, field string) {
	for i, block := range blocks.Items() {
		inner, marked := block.Get("content"), block.Get("cache_control").Present()
		if !marked && !inner.IsArray() {
			continue
		}
		at := path + field + "[" + strconv.Itoa(i) + "]"
		if findMarkers(req, inner, message, at, ".content"); marked {
			req.CacheMarkers = append(req.CacheMarkers, wire.CacheMarker{Path: at, Message: message})
		}
	}
}

func checkMarkers(req *wire.Request) *dialect.Refusal {
	if n := len(req.CacheMarkers); n > mostCacheMarkers {
		return refuse(dialect.Shape, "A maximum of %d blocks with cache_control may be provided. Found %d.",
			mostCacheMarkers, n)
	}
	return nil
}

func checkUnicode(req *wire.Request, body jsontree.Value) *dialect.Refusal {
	const notJSON = "The request body is not valid JSON: "
	switch at := body.LoneSurrogate(); {
	case at > 0:
		return refuse(dialect.Shape, notJSON+"no low surrogate in string: line 1 column %d (char %d)", at+1, at)
	case req.BrokenUnicode:
		return refuse(dialect.Shape, notJSON+"str is not valid UTF-8: surrogates not allowed: line 1 column 1 (char 0)")
	}
	return nil
}

func checkSettings(req *wire.Request, body jsontree.Value, p dialect.Provider) *dialect.Refusal {
	version, limit := req.Header.Get("Anthropic-Version"), body.Get("max_tokens")
	foreign, hasForeign := body.Foreign(foreignFields...)
	if version >= versionWithoutSampling && !hasForeign {
		foreign, hasForeign = body.Foreign("temperature", "top_p", "top_k")
	}
	switch {
	// Recorders often leave headers out.
	case version == "" && !p.Trusting && req.Cloud == "":
		return refuse(dialect.Shape, "anthropic-version: header is required")
	case req.Model == "":
		return refuse(dialect.Shape, "model: Field required")
	case !limit.Present() && !req.Counting:
		return refuse(dialect.Shape, "max_tokens: Field required")
	case limit.Present() && !limit.IsNumber() && !isNumeral(limit.Str()):
		return refuse(dialect.Shape, "max_tokens: Input should be a valid integer")
	case req.Options.MaxOutputTokens < 0:
		return refuse(dialect.Shape, "max_tokens: Input should be greater than or equal to 0")
	case !body.Get("messages").IsArray():
		return refuse(dialect.Shape, "messages: Field required")
	case hasForeign:
		return refuse(dialect.Shape, "%s: Extra inputs are not permitted", foreign)
	}
	return checkBudget(req, body.Get("thinking"))
}

func checkBudget(req *wire.Request, thinking jsontree.Value) *dialect.Refusal {
	interleaved := strings.Contains(strings.Join(req.Header["Anthropic-Beta"], ","), "interleaved-thinking")
	switch budget := thinking.Get("budget_tokens").Int(); {
	case thinking.Get("type").Str() != "enabled":
	case budget < leastThinkingBudget:
		return refuse(dialect.Shape, "thinking.enabled.budget_tokens: Input should be greater than or equal to %d",
			leastThinkingBudget)
	case budget >= req.Options.MaxOutputTokens && !interleaved && !req.Counting:
		return refuse(dialect.Shape, "`max_tokens` must be greater than `thinking.budget_tokens`.")
	case req.Options.MustCall:
		return refuse(dialect.Shape, "Thinking may not be enabled when tool_choice forces tool use.")
	}
	return nil
}

// isNumeral spares a quoted number, which nothing shows the service to refuse.
func isNumeral(text string) bool {
	_, err := strconv.Atoi(text)
	return err == nil
}

func checkTools(req *wire.Request, body jsontree.Value) *dialect.Refusal {
	const wrongTag = "%s: Input tag '%s' found using 'type' does not match any of the expected tags"
	for i, tool := range body.Get("tools").Items() {
		switch kind := tool.Get("type").Str(); {
		case kind == "function":
			return refuse(dialect.Shape, wrongTag, "tools."+strconv.Itoa(i), kind)
		case !req.Offered[i].BuiltIn && !tool.Get("input_schema").IsObject():
			return refuse(dialect.Shape, "tools.%d.custom.input_schema: Field required", i)
		}
	}
	choice := body.Get("tool_choice")
	name, unoffered := dialect.Unoffered(req)
	switch kind := choice.Get("type").Str(); {
	case !choice.Present():
	case !choice.IsObject():
		return refuse(dialect.Shape, "tool_choice: Input should be a valid dictionary or object to extract fields from")
	case kind != "auto" && !req.Options.ToolsOff && !req.Options.MustCall:
		return refuse(dialect.Shape, wrongTag, "tool_choice", kind)
	case req.Options.ToolsOff && choice.Get("disable_parallel_tool_use").Present():
		return refuse(dialect.Shape, "tool_choice.none.disable_parallel_tool_use: Extra inputs are not permitted")
	case unoffered:
		return refuse(dialect.Shape, "Tool '%s' not found in provided tools", name)
	}
	return nil
}
