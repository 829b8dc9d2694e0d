package wire

// Dialect names a provider's wire protocol.
type Dialect string

// The dialects.
const (
	Anthropic       Dialect = "anthropic"
	OpenAIChat      Dialect = "openai-chat"
	OpenAIResponses Dialect = "openai-responses"
	Gemini          Dialect = "gemini"
	Bedrock         Dialect = "bedrock"
)

// Cloud names a cloud that hosts a vendor's dialect, with paths, keys and errors of its own.
type Cloud string

// The clouds. AWS is Bedrock's InvokeModel; its Converse is a dialect.
const (
	Azure  Cloud = "azure"
	Vertex Cloud = "vertex"
	AWS    Cloud = "aws"
)

// Traits are the facts about a dialect that code outside its own package needs.
type Traits struct {
	Dialect Dialect
	// BasePath ends the base URL as the vendor's SDK takes it, from the variable URLVariable.
	BasePath, URLVariable string
	// KeyVariables are where that SDK looks for a key.
	KeyVariables []string

	// SSE means that a stream is server-sent events, and Comments that it may have comment lines.
	SSE, Comments bool
	// Keepalives means that a stream can be kept open with frames that carry nothing.
	Keepalives bool
	// NamedEvents means that events have types, and that a client should pass over new ones.
	NamedEvents bool
	// WaitInHeader means that an error may ask for a wait with Retry-After, and WaitInDetails
	// that it may do so in a field of its body.
	WaitInHeader, WaitInDetails bool

	// Reasoning means that the vendor's replies carry reasoning.
	Reasoning bool
	// RareStop means that the dialect has a word for StopOther.
	RareStop bool
	// OptionalUsage means that a reply may come with no usage.
	OptionalUsage bool
	// WholeCalls means that a call comes in one piece, so that one which was cut short is left out.
	WholeCalls bool
}

var traits = []Traits{
	{
		Dialect: Anthropic, URLVariable: "ANTHROPIC_BASE_URL", KeyVariables: []string{"ANTHROPIC_API_KEY"},
		SSE: true, Comments: true, Keepalives: true, NamedEvents: true, WaitInHeader: true,
		Reasoning: true, RareStop: true,
	},
	{
		Dialect: OpenAIChat, BasePath: "/v1", URLVariable: "OPENAI_BASE_URL", KeyVariables: []string{"OPENAI_API_KEY"},
		SSE: true, Comments: true, Keepalives: true, WaitInHeader: true,
		OptionalUsage: true,
	},
	{
		Dialect:  OpenAIResponses,
		BasePath: "/v1", URLVariable: "OPENAI_BASE_URL", KeyVariables: []string{"OPENAI_API_KEY"},
		SSE: true, Comments: true, Keepalives: true, NamedEvents: true, WaitInHeader: true,
		Reasoning: true, RareStop: true, OptionalUsage: true,
	},
	{
		Dialect: Gemini, URLVariable: "GOOGLE_GEMINI_BASE_URL", KeyVariables: []string{"GOOGLE_API_KEY", "GEMINI_API_KEY"},
		SSE: true, WaitInDetails: true,
		Reasoning: true, RareStop: true, OptionalUsage: true, WholeCalls: true,
	},
	{
		Dialect: Bedrock, URLVariable: "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", KeyVariables: []string{"AWS_ACCESS_KEY_ID"},
		NamedEvents: true, Reasoning: true, RareStop: true,
	},
}

// Dialects lists every dialect.
func Dialects() []Dialect { return DialectsWith(func(Traits) bool { return true }) }

// DialectsWith lists the dialects whose traits meet a condition.
func DialectsWith(condition func(Traits) bool) []Dialect {
	var dialects []Dialect
	for _, row := range traits {
		if condition(row) {
			dialects = append(dialects, row.Dialect)
		}
	}
	return dialects
}

// Traits returns the dialect's traits. An unknown dialect has none.
func (d Dialect) Traits() Traits {
	for _, row := range traits {
		if row.Dialect == d {
			return row
		}
	}
	return Traits{}
}
