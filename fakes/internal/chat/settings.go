package chat

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/internal/openai"
	"github.com/turndrill/turndrill/fakes/wire"
)

var (
	// foreignFields are other dialects' settings. Other unknown fields pass, since they may be newer than the fakes.
	foreignFields = []string{
		"system", "stop_sequences", "input", "instructions", "max_output_tokens", "previous_response_id", "include",
		"contents", "generationConfig",
	}
	// vendorFields are refused by OpenAI itself, and taken by some compatible vendors.
	vendorFields = []string{"thinking", "reasoning", "output_config", "cache_control", "top_k"}
	// reasoningModel matches the models of OpenAI's that take only the newer name of the output limit.
	reasoningModel = regexp.MustCompile(`^(gpt-5|o[134]\b)`)
)

func decodeSettings(req *wire.Request, body jsontree.Value, strict dialect.Strict) *dialect.Refusal {
	openai.DecodeSettings(req, body)
	openai.DecodeFormat(req, body.Get("response_format"))
	req.Options.MaxOutputTokens = cmp.Or(body.Get("max_completion_tokens").Int(), body.Get("max_tokens").Int())
	req.Options.Effort = strings.ToLower(body.Get("reasoning_effort").Str())
	req.Options.StreamUsage = body.Get("stream_options").Get("include_usage").True()
	var refusal *dialect.Refusal
	for i, tool := range body.Get("tools").Items() {
		inner := cmp.Or(tool.Get("function"), tool.Get("custom"))
		name := inner.Get("name").Str()
		if name == "" && refusal == nil {
			refusal = openai.Missing(fmt.Sprintf("tools[%d].function.name", i))
		}
		refusal = cmp.Or(refusal,
			openai.CheckSchema(req.Model, inner, func() string { return fmt.Sprintf("tools[%d].function.parameters", i) }))
		dialect.Offer(req, wire.Tool{
			Name: name, Description: inner.Get("description").Str(), Parameters: inner.Get("parameters").JSON(),
			Strict: inner.Get("strict").True(),
		})
	}
	return cmp.Or(checkSettings(req, body, strict), refusal, openai.CheckToolChoice(req, body.Get("tool_choice")))
}

func checkSettings(req *wire.Request, body jsontree.Value, strict dialect.Strict) *dialect.Refusal {
	foreign, hasForeign := body.Foreign(foreignFields...)
	if atOpenAI := strings.HasPrefix(req.Model, "gpt-") && !strict.ReasoningContent; atOpenAI && !hasForeign {
		foreign, hasForeign = body.Foreign(vendorFields...)
	}
	switch effort := req.Options.Effort; {
	case req.Model == "":
		return openai.Refuse(dialect.Shape, "", "", "you must provide a model parameter")
	case hasForeign:
		return openai.Unknown(foreign)
	case body.Get("max_tokens").Present() && reasoningModel.MatchString(req.Model) && !strict.ReasoningContent:
		return openai.Refuse(dialect.Shape, "max_tokens", "unsupported_parameter",
			"Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
	case req.Options.MaxOutputTokens < 0:
		return openai.BelowMinimum("max_completion_tokens", 1, req.Options.MaxOutputTokens)
	case body.Get("stream_options").Present() && !req.Stream:
		return openai.Refuse(dialect.Shape, "stream_options", "",
			"The 'stream_options' parameter is only allowed when 'stream' is enabled.")
	case body.Get("tool_choice").Present() && len(req.Tools) == 0:
		return openai.Refuse(dialect.Shape, "tool_choice", "",
			"Invalid value for 'tool_choice': 'tool_choice' is only allowed when 'tools' are specified.")
	case strict.ToolSettingsNeedTools && body.Get("parallel_tool_calls").Present() && len(req.Tools) == 0:
		return openai.Refuse(dialect.Shape, "parallel_tool_calls", "",
			"Invalid value for 'parallel_tool_calls': 'parallel_tool_calls' is only allowed when 'tools' are specified.")
	case strict.ToolSettingsNeedTools && body.Get("tools").IsArray() && len(req.Tools) == 0:
		return openai.Refuse(dialect.Shape, "tools", "",
			"`tools` must not be an empty array. Either provide at least one tool or omit the field entirely.")
	case strict.NoToolsWithReasoning && len(req.Tools) > 0 && effort != "" && effort != "none":
		return openai.Refuse(dialect.Shape, "reasoning_effort", "", "Function tools with reasoning_effort are not supported "+
			"for %s in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
			req.Model)
	}
	return nil
}
