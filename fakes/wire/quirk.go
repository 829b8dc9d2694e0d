package wire

// Quirk is a way in which some real replies differ from the usual one, with the same meaning.
// A dialect ignores the quirks that it does not have.
type Quirk string

// The quirks of the vendors' own services.
const (
	// DatedModel names a dated snapshot of the model that was asked for.
	DatedModel Quirk = "dated model"
	// StopWithContent sends the stop reason in the frame of the last text or call, and StopAlone
	// in a frame of its own. Gemini's usual way depends on the model.
	StopWithContent Quirk = "stop with content"
	StopAlone       Quirk = "stop alone"
	// RoleWithContent sends Chat's role in the frame of the first text or call.
	RoleWithContent Quirk = "role with content"
	// TrailingChunk follows Chat's usage with a chunk that has neither choices nor usage.
	TrailingChunk Quirk = "trailing chunk"
	// EmptyTextBlock opens a reply of Claude's with a text block that holds nothing.
	EmptyTextBlock Quirk = "empty text block"
	// OutputUsageOnly leaves the input's counts out of Anthropic's message_delta.
	OutputUsageOnly Quirk = "output usage only"
	// SummaryParts splits each reasoning summary on Responses into parts.
	SummaryParts Quirk = "summary parts"
	// Phases gives each message on Responses a phase, after a response.queued event.
	Phases Quirk = "phases"
	// SeveralTexts sends the last text as two blocks. On Responses it is two messages, and only before calls.
	SeveralTexts Quirk = "several texts"
	// PackedParts sends all of a Gemini reply in one chunk.
	PackedParts Quirk = "packed parts"
	// SparseChunks leaves out of Gemini's chunks all that they may lack: candidates, parts, counts and empty arguments.
	SparseChunks Quirk = "sparse chunks"
	// SlimEnding leaves the output out of the last event on Responses.
	SlimEnding Quirk = "slim ending"
	// PlainReasoning gives reasoning on Responses no encrypted content.
	PlainReasoning Quirk = "plain reasoning"
	// RefusalField gives the text in OpenAI's field for a refusal, with the stop reason of an answer.
	RefusalField Quirk = "refusal field"
	// FailedStop gives StopOther the dialect's word for a reply that went wrong.
	FailedStop Quirk = "failed stop"
)

// The quirks of compatible vendors and gateways.
const (
	// CallsAtOnce sends calls with their whole arguments, and no fragments.
	CallsAtOnce Quirk = "calls at once"
	// SameIndex gives every call on Chat the index 0, and IndexFromOne counts them from 1.
	SameIndex    Quirk = "same index"
	IndexFromOne Quirk = "index from one"
	// RepeatedNames repeats a call's id and name in each fragment. BlankNames sends them empty there.
	RepeatedNames Quirk = "repeated names"
	BlankNames    Quirk = "blank names"
	// RunningUsage puts the usage so far in every Chat chunk, and sends no chunk for usage alone.
	RunningUsage Quirk = "running usage"
	// ZeroUsage reports zero for every count.
	ZeroUsage Quirk = "zero usage"
	// SwappedStop gives a reply with calls the stop reason of an answer, and an answer that of calls.
	SwappedStop Quirk = "swapped stop"
	// SameReplyID gives every reply the same id.
	SameReplyID Quirk = "same reply id"
	// NoIndex sends each call on Chat whole, with no index.
	NoIndex Quirk = "no index"
	// ArgumentsAgain follows a Chat call's fragments with its whole arguments. CallAgain adds its id and name.
	ArgumentsAgain Quirk = "arguments again"
	CallAgain      Quirk = "call again"
	// LateNames sends a call's name with its first arguments, after the fragment that has its id.
	LateNames Quirk = "late names"
	// BlankCallIDs gives every call on Chat an empty id.
	BlankCallIDs Quirk = "blank call ids"
	// EmptyFields gives each Chat delta every field, empty or null where it has nothing to say.
	EmptyFields Quirk = "empty fields"
	// MixedDeltas sends the end of each part of a Chat reply in one delta with the start of the next.
	MixedDeltas Quirk = "mixed deltas"
	// LateText sends the end of a Chat reply's text after its first call.
	LateText Quirk = "late text"
	// StopTwice repeats Chat's stop reason in the chunk that has the usage.
	StopTwice Quirk = "stop twice"
	// SignedCalls puts Gemini's signature on the first call of a Chat reply, at a vendor that wants its reasoning back.
	SignedCalls Quirk = "signed calls"
	// LateUsage has zeros in Anthropic's message_start. NullUsage has nulls for the input in its message_delta.
	LateUsage Quirk = "late usage"
	NullUsage Quirk = "null usage"
	// DoneMarker ends another dialect's stream with Chat's [DONE].
	DoneMarker Quirk = "done marker"
	// ChangingItemIDs gives each event inside an item on Responses another item_id.
	ChangingItemIDs Quirk = "changing item ids"
)

// The quirks of the clouds' filters.
const (
	// FilterPreamble opens a Chat stream with a chunk that has no choices, as Azure does.
	FilterPreamble Quirk = "filter preamble"
	// FilterAnnotations follows Chat's stop reason with a choice that has no delta, as Azure's asynchronous filter does.
	FilterAnnotations Quirk = "filter annotations"
	// PromptBlocked gives Gemini's refusal as promptFeedback, with no candidates.
	PromptBlocked Quirk = "prompt blocked"
	// Guardrail gives a refusal the stop reason of the cloud's own filter, on Gemini and Bedrock.
	Guardrail Quirk = "guardrail"
)
