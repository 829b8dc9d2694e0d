package responses

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/internal/openai"
	"github.com/turndrill/turndrill/fakes/wire"
)

const leastOutputLimit = 16

// foreignFields are other dialects' settings. Other unknown fields pass, since they may be newer than the fakes.
var foreignFields = []string{
	"messages", "max_tokens", "max_completion_tokens", "response_format", "reasoning_effort", "stop", "n", "seed",
	"system", "thinking", "output_config", "stop_sequences", "cache_control", "top_k", "contents", "generationConfig",
}

func decodeSettings(req *wire.Request, body jsontree.Value) *dialect.Refusal {
	openai.DecodeSettings(req, body)
	openai.DecodeFormat(req, body.Get("text").Get("format"))
	req.Options.MaxOutputTokens = body.Get("max_output_tokens").Int()
	req.Options.Effort = strings.ToLower(body.Get("reasoning").Get("effort").Str())
	req.Options.Summary = body.Get("reasoning").Get("summary").Str()
	req.Options.NoStore = body.Get("store").False()
	req.Options.Conversation = cmp.Or(body.Get("conversation").Str(), body.Get("conversation").Get("id").Str())
	for _, include := range body.Get("include").Items() {
		req.Options.Include = append(req.Options.Include, include.Str())
	}
	if instructions := body.Get("instructions"); instructions.Present() {
		dialect.AddSystem(req, instructions.Raw(), dialect.AppendText(nil, instructions.Str()))
	}
	refusal := offer(req, "tools", "", body.Get("tools"))
	switch foreign, hasForeign := body.Foreign(foreignFields...); {
	case req.Model == "":
		return openai.Missing("model")
	case hasForeign:
		return openai.Unknown(foreign)
	case body.Get("stream_options").Get("include_usage").Present():
		return openai.Unknown("stream_options.include_usage")
	case body.Get("max_output_tokens").Present() && req.Options.MaxOutputTokens < leastOutputLimit:
		return openai.BelowMinimum("max_output_tokens", leastOutputLimit, req.Options.MaxOutputTokens)
	case body.Get("tool_choice").Get("function").Present():
		return openai.Missing("tool_choice.name")
	}
	return refusal
}

// offer adds a list of tools to those on offer. A namespace offers the tools inside it.
func offer(req *wire.Request, path, namespace string, tools jsontree.Value) (refusal *dialect.Refusal) {
	for i, tool := range tools.Items() {
		switch kind, name := tool.Get("type").Str(), tool.Get("name").Str(); {
		case kind == "":
			refusal = cmp.Or(refusal, openai.Missing(fmt.Sprintf("%s[%d].type", path, i)))
		case kind == "function" && name == "":
			refusal = cmp.Or(refusal, openai.Missing(fmt.Sprintf("%s[%d].name", path, i)))
		case kind == "namespace":
			refusal = cmp.Or(refusal, offer(req, fmt.Sprintf("%s[%d].tools", path, i), name, tool.Get("tools")))
		default:
			refusal = cmp.Or(refusal,
				openai.CheckSchema(req.Model, tool, func() string { return fmt.Sprintf("%s[%d].parameters", path, i) }))
			dialect.Offer(req, wire.Tool{
				Name: cmp.Or(name, kind), Namespace: namespace, Description: tool.Get("description").Str(),
				Parameters: tool.Get("parameters").JSON(), BuiltIn: kind != "function",
				Strict: kind == "function" && !tool.Get("strict").False(),
			})
		}
	}
	return refusal
}
