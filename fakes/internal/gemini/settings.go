package gemini

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

var (
	// foreignFields are other dialects' settings, and settings that belong in generationConfig.
	// Other unknown fields pass, since they may be newer than the fakes.
	foreignFields = []string{
		"messages", "input", "system", "instructions", "stream", "stream_options", "max_tokens", "max_completion_tokens",
		"max_output_tokens", "temperature", "tool_choice", "parallel_tool_calls", "response_format", "thinking",
		"reasoning", "reasoning_effort", "output_config", "include", "prompt_cache_key", "cache_control",
	}
	// notInSchemas are keywords of JSON Schema that Gemini's own form of schema lacks.
	notInSchemas = []string{"$schema", "additionalProperties", "const", "exclusiveMinimum", "exclusiveMaximum"}
)

func decodeSettings(req *wire.Request, body jsontree.Value) *dialect.Refusal {
	config, calling := get(body, "generationConfig"), get(get(body, "toolConfig"), "functionCallingConfig")
	thinking, mode := get(config, "thinkingConfig"), strings.ToLower(calling.Get("mode").Str())
	req.Options = wire.Options{
		MaxOutputTokens: get(config, "maxOutputTokens").Int(),
		Effort:          strings.ToLower(get(thinking, "thinkingLevel").Str()),
		IncludeThoughts: get(thinking, "includeThoughts").True(),
		ToolsOff:        mode == "none",
		MustCall:        mode == "any",
		JSONAnswer:      get(config, "responseMimeType").Str() == "application/json",
		AnswerSchema:    cmp.Or(get(config, "responseJsonSchema"), get(config, "responseSchema")).JSON(),
		ServiceTier:     get(body, "serviceTier").Str(),
	}
	for _, name := range get(calling, "allowedFunctionNames").Items() {
		req.Options.CallOneOf = append(req.Options.CallOneOf, name.Str())
	}
	if system := get(body, "systemInstruction"); system.Present() {
		var parts []wire.Part
		for _, part := range list(system.Get("parts")) {
			parts = dialect.AppendText(parts, part.Get("text").Str())
		}
		dialect.AddSystem(req, system.Raw(), parts)
	}
	refusal := decodeTools(req, get(body, "tools"))
	_, unoffered := dialect.Unoffered(req)
	switch foreign, hasForeign := body.Foreign(foreignFields...); {
	case hasForeign:
		return unknownName(foreign, "")
	case refusal != nil:
		return refusal
	case req.Options.Effort != "" && isOlder(req.Model):
		return refuse(dialect.Shape, "Thinking level is not supported for this model.")
	case req.Options.Effort != "" && get(thinking, "thinkingBudget").Present():
		return refuse(dialect.Shape, "You can only set only one of thinking budget and thinking level.")
	case req.Options.MaxOutputTokens < 0:
		return refuse(dialect.Shape, "* GenerateContentRequest.generation_config.max_output_tokens: "+
			"max_output_tokens must be positive.\n")
	case unoffered && !get(body, "cachedContent").Present():
		return refuse(dialect.Shape, "* GenerateContentRequest.tool_config.function_calling_config.allowed_function_names: "+
			"`allowed_function_names` should be a subset of the provided `function_declarations` names.\n")
	}
	return nil
}

func decodeTools(req *wire.Request, tools jsontree.Value) (refusal *dialect.Refusal) {
	req.RawTools = tools.Raw()
	for i, tool := range list(tools) {
		if name, found := tool.Foreign("type", "function", "name"); found {
			refusal = cmp.Or(refusal, unknownName(name, fmt.Sprintf("tools[%d]", i)))
		}
		for j, declaration := range list(get(tool, "functionDeclarations")) {
			schema := declaration.Get("parameters")
			dialect.Offer(req, wire.Tool{
				Name: declaration.Get("name").Str(), Description: declaration.Get("description").Str(),
				Parameters: cmp.Or(get(declaration, "parametersJsonSchema"), schema).JSON(),
			})
			if name, path := foreignKeyword(schema); name != "" && refusal == nil {
				refusal = unknownName(name, fmt.Sprintf("tools[%d].function_declarations[%d].parameters%s", i, j, path))
				if name == "type" {
					refusal.Error.Message = strings.Replace(refusal.Error.Message, "Cannot find field.",
						"Proto field is not repeating, cannot start list.", 1)
				}
			}
		}
	}
	return refusal
}

// foreignKeyword finds a keyword or a list of types that only parametersJsonSchema takes, and the path to its schema.
func foreignKeyword(schema jsontree.Value) (name, path string) {
	if name, found := schema.Foreign(notInSchemas...); found || !schema.IsObject() {
		return name, ""
	}
	if schema.Get("type").IsArray() {
		return "type", ""
	}
	i := 0
	for property := range schema.Get("properties").Fields() {
		if name, path := foreignKeyword(property); name != "" {
			return name, fmt.Sprintf(".properties[%d].value%s", i, path)
		}
		i++
	}
	if name, path := foreignKeyword(schema.Get("items")); name != "" {
		return name, ".items" + path
	}
	return "", ""
}
