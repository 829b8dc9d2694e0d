package wire

// Reply is what the model says. The fake fills in call ids and signatures that are left empty.
type Reply struct {
	Parts []Part
	// Stop defaults to StopCalls for a reply with calls, and to StopEnd for others.
	Stop Stop
	// ChunkChars is how many characters of text or arguments go in one frame. Zero means 20.
	ChunkChars int
	// Interleave alternates the fragments of parallel calls, on dialects that allow it.
	Interleave bool
	// NoCallIDs leaves calls without ids, on Gemini.
	NoCallIDs bool
	// Usage replaces the estimate.
	Usage *Usage
	// OmitUsage sends no usage at all.
	OmitUsage bool
	// CutCall marks the last part as a call whose arguments the model did not finish.
	// Gemini, where calls come whole, leaves that call out.
	CutCall bool
	// Quirk is a way in which the reply differs from the usual one.
	Quirk Quirk `json:",omitempty"`
}

// Stop is why a reply ended.
type Stop string

// The reasons. Each dialect has its own words for them.
const (
	StopEnd     Stop = "end"
	StopCalls   Stop = "calls"
	StopLength  Stop = "length"
	StopRefusal Stop = "refusal"
	// StopOther is a rarer reason for stopping short. Chat has none, and says length.
	StopOther Stop = "other"
)

// Usage counts tokens. Each dialect reports it in its own accounting.
type Usage struct {
	// Input is the whole input, cached tokens included once.
	Input int
	// CacheRead and CacheWrite are the shares of Input read from and written to the cache.
	CacheRead, CacheWrite int
	// Output includes Reasoning. Zero means the estimate.
	Output, Reasoning int
}
