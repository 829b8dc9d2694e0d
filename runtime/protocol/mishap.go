package protocol

// Mishap is trouble at which a sound runtime may end the prompt. One that goes on instead can promise so in its Policy.
type Mishap string

// The mishaps.
const (
	// BrokenStream is a response that began as a success, and was then cut, reset or given a transient error.
	BrokenStream Mishap = "broken_stream"
	// EmptyAnswer is a finished reply with neither text nor calls.
	EmptyAnswer Mishap = "empty"
	// Overflow is a request that the provider refused as too large.
	Overflow Mishap = "overflow"
	// BadCall is a call to a tool that does not exist, or one whose arguments are not JSON.
	BadCall Mishap = "bad_call"
)

// Mishaps lists the mishaps.
func Mishaps() []Mishap { return []Mishap{BrokenStream, EmptyAnswer, Overflow, BadCall} }
