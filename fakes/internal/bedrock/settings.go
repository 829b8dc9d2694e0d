package bedrock

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

var namePattern = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func decodeSettings(req *wire.Request, body jsontree.Value) *dialect.Refusal {
	extra, limit := body.Get("additionalModelRequestFields"), body.Get("inferenceConfig").Get("maxTokens")
	schema := body.Get("outputConfig").Get("textFormat").Get("structure").Get("jsonSchema").Get("schema")
	req.Options = wire.Options{
		MaxOutputTokens: limit.Int(),
		// Each family of models has its own place for the effort.
		Effort: strings.ToLower(cmp.Or(
			extra.Get("output_config").Get("effort").Str(), extra.Get("reasoningConfig").Get("maxReasoningEffort").Str(),
			extra.Get("reasoning_effort").Str(), extra.Get("reasoning_config").Str(),
		)),
		Summary:      extra.Get("thinking").Get("display").Str(),
		SerialCalls:  extra.Get("tool_choice").Get("disable_parallel_tool_use").True(),
		JSONAnswer:   schema.Present(),
		AnswerSchema: schema.Str(),
		ServiceTier:  body.Get("serviceTier").Get("type").Str(),
	}
	refusal := decodeTools(req, body.Get("toolConfig"))
	if limit.Present() && limit.Int() < 1 {
		return unsatisfied(dialect.Shape, "inferenceConfig.maxTokens", "have value greater than or equal to 1")
	}
	return refusal
}

func decodeTools(req *wire.Request, config jsontree.Value) (refusal *dialect.Refusal) {
	if !config.Present() {
		return nil
	}
	tools := config.Get("tools")
	if req.RawTools = tools.Raw(); tools.Len() == 0 {
		return unsatisfied(dialect.Shape, "toolConfig.tools", notEmpty)
	}
	for i, tool := range tools.Items() {
		kind, spec := member(tool)
		if kind == "cachePoint" {
			marker := wire.CacheMarker{Path: indexed("toolConfig.tools", i), Message: -1}
			req.CacheMarkers = append(req.CacheMarkers, marker)
			continue
		}
		dialect.Offer(req, wire.Tool{
			Name: spec.Get("name").Str(), Description: spec.Get("description").Str(),
			Parameters: spec.Get("inputSchema").Get("json").JSON(), BuiltIn: kind == "systemTool",
		})
		if kind != "systemTool" {
			refusal = cmp.Or(refusal, checkTool(i, tool.Get("toolSpec")))
		}
	}
	return cmp.Or(refusal, decodeChoice(req, config.Get("toolChoice")))
}

func checkTool(i int, spec jsontree.Value) *dialect.Refusal {
	at, description := "toolConfig.tools."+strconv.Itoa(i+1)+".member.toolSpec", spec.Get("description")
	switch {
	case !spec.IsObject():
		return unsatisfied(dialect.Shape, at, "not be null")
	case !namePattern.MatchString(spec.Get("name").Str()):
		return unsatisfied(dialect.Shape, at+".name", "satisfy regular expression pattern: "+namePattern.String())
	case description.IsString() && description.Str() == "":
		return unsatisfied(dialect.Shape, at+".description", notEmpty)
	case !spec.Get("inputSchema").Get("json").IsObject():
		return unsatisfied(dialect.Shape, at+".inputSchema", "not be null")
	}
	return nil
}

// decodeChoice knows no choice of none, which Converse lacks.
func decodeChoice(req *wire.Request, choice jsontree.Value) *dialect.Refusal {
	switch kind, value := member(choice); {
	case !choice.Present(), kind == "auto":
	case kind == "any":
		req.Options.MustCall = true
	case kind == "tool":
		req.Options.MustCall, req.Options.CallOneOf = true, []string{value.Get("name").Str()}
	default:
		return refuse(dialect.Shape, "The ToolChoice object must set one of the following keys: auto, any, tool.")
	}
	if name, found := dialect.Unoffered(req); found {
		return refuse(dialect.Shape, "The tool %s in toolConfig.toolChoice is not among toolConfig.tools.", name)
	}
	return nil
}
