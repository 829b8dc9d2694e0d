package chaos

import (
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func requestErrors() []Fault {
	invalid := func(name, summary string, words func(*fakes.Delivery) wording) Fault {
		return providerError(Fault{Name: name, Summary: summary, Class: protocol.ClassInvalidRequest}, words)
	}
	return []Fault{
		invalid("invalid_request", "A parameter is refused (400).", always(wording{
			anthropic: wire.Error{Status: 400, Type: invalidRequest, Message: "metadata.trace: Extra inputs are not permitted"},
			openAI:    wire.Error{Status: 400, Type: invalidRequest, Code: "unknown_parameter", Param: "metadata.trace", Message: "Unknown parameter: 'metadata.trace'."},
			gemini:    wire.Error{Status: 400, Type: invalidArgument, Message: "Request contains an invalid argument."},
		})),
		invalid("stale_tool_schema", "A tool's definition is refused (400).", staleToolSchema),
		invalid("model_not_found", "The model does not exist (404).", modelNotFound),
	}
}

func staleToolSchema(d *fakes.Delivery) wording {
	tool := "tool"
	if tools := d.Request().Tools; len(tools) > 0 {
		tool = tools[0]
	}
	return wording{
		anthropic: wire.Error{Status: 400, Type: invalidRequest, Message: "tools.0.custom.input_schema: JSON schema is invalid. It must match JSON Schema draft 2020-12."},
		openAI: wire.Error{
			Status: 400, Type: invalidRequest, Code: "invalid_function_parameters", Param: "tools[0]",
			Message: "Invalid schema for function '" + tool + "': schema must be a JSON Schema of 'type: \"object\"'.",
		},
		gemini: wire.Error{
			Status: 400, Type: invalidArgument,
			Message: "Invalid JSON payload received. Unknown name \"$schema\" at 'tools[0].function_declarations[0].parameters': Cannot find field.",
		},
	}
}

func modelNotFound(d *fakes.Delivery) wording {
	model := d.Request().Model
	return wording{
		anthropic: wire.Error{Status: 404, Type: "not_found_error", Message: "model: " + model},
		openAI:    wire.Error{Status: 404, Type: invalidRequest, Code: "model_not_found", Message: "The model `" + model + "` does not exist or you do not have access to it."},
		gemini:    wire.Error{Status: 404, Type: "NOT_FOUND", Message: "models/" + model + " is not found for API version v1beta, or is not supported for generateContent."},
	}
}
