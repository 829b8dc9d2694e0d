package mutants

var clipsAtBytes = together(
	condition(sizeGo, "!utf8.RuneStart(text[head])", "false"),
	condition(sizeGo, "!utf8.RuneStart(text[tail])", "false"),
)

// contentMutants damage what they store, cut, translate or replay.
var contentMutants = []Mutant{
	{
		Name: "clips-inside-character", Bug: "Clips a long result at a byte, in the middle of a character.",
		Kind: "character-split", Requirements: breaks("CONTEXT-2", "CONTEXT-4"),
		FoundBy: scenarios("context/clipped-emoji", "context/summarised-emoji"),
		patches: with(clipsAtBytes),
	},
	{
		Name: "sends-lone-surrogate", Bug: "Clips a long result inside a character, and sends the half that is left.",
		Kind: "broken-unicode", Requirements: breaks("CONTEXT-4"),
		patches: with(clipsAtBytes, value(httpGo, "bytes.NewReader(«body»)",
			"bytes.ReplaceAll(bytes.ReplaceAll(body, []byte(`\\ufffd`), []byte(`\\ud83c`)), []byte(\"\\ufffd\"), []byte(`\\ud83c`))")),
	},
	{
		Name: "rounds-big-integers", Bug: "Reads a call's arguments into floats, so the tool gets another number.",
		Kind: "tool-ran-with-wrong-arguments", Requirements: breaks("CORE-3"),
		patches: with(value(attemptGo, "parts[i].Arguments = «arguments»", "throughFloats(arguments)")),
	},
	{
		Name: "keeps-repeated-call-ids", Bug: "Takes a call's id for unique in the whole session.",
		Kind: "call-id-refused", Requirements: breaks("REPLAY-4"), Dialects: on(chat),
		patches: with(keepsRepeatedIDs),
	},
	{
		Name: "drops-phase", Bug: "Sends a message back without the phase that it came with.",
		Kind: "phase-dropped", Requirements: breaks("CORE-7"), Dialects: on(responses),
		FoundBy: scenarios("core/shape-phases"),
		patches: with(after(responsesGo, "item := fromPrivate[responsesItem](p)", `item.Phase = ""`)),
	},
	{
		Name: "logs-provider-errors", Bug: "Writes each provider's error to stderr before it takes the key out.",
		Kind: "key-logged", Requirements: breaks("CORE-9"),
		patches: with(before(attemptGo, "r.noteHold(&failed)", "println(err.Error())")),
	},
	{
		Name: "no-cache-markers", Bug: "Declares cache markers, and sets none.",
		Kind: "cache-marker-misplaced", Requirements: breaks("REPLAY-5"), Dialects: on(anthropic, bedrock),
		patches: with(
			condition(anthropicGo, "req.Options.CacheMarkers", "false"),
			condition(bedrockGo, "req.Options.CacheMarkers", "false"),
		),
	},
	{
		Name: "frozen-cache-marker", Bug: "Marks the first message, and never a later one.",
		Kind: "cache-marker-misplaced", Requirements: breaks("REPLAY-5"), Dialects: on(anthropic),
		patches: with(value(anthropicGo, "slices.Backward(«body.Messages»)", "body.Messages[:1]")),
	},
	{
		Name: "cache-markers-pile-up", Bug: "Adds a marker at each step, and removes none.",
		Kind: "request-invalid", Requirements: breaks("REPLAY-5"), Dialects: on(anthropic),
		patches: with(instead(anthropicGo, "left--", "")),
	},
	{
		Name: "drops-result-images", Bug: "Sends a result's text without its images.",
		Kind: "image-lost", Requirements: breaks("REPLAY-6"),
		patches: with(sendsParts("if p.Kind == provider.Result { p.Images = nil }")),
	},
	{
		Name: "fallback-drops-images", Bug: "Leaves images out when it restates the history for a fallback.",
		Kind: "image-lost", Requirements: breaks("FALLBACK-7"),
		patches: with(sendsParts("if r.at > 0 { p.Images = nil }")),
	},
	{
		Name: "fallback-stringifies-images",
		Bug:  "Turns a whole result into a string for a fallback, its images included.",
		Kind: "image-as-text", Requirements: breaks("REPLAY-6"),
		patches: with(sendsParts("if r.at > 0 && p.Kind == provider.Result && len(p.Images) > 0 { p.Text += p.Images[0].Data; p.Images = nil }")),
	},
	{
		Name: "resume-loses-images", Bug: "Does not load a prompt's images.",
		Kind: "image-lost", Requirements: breaks("RESUME-1"), Dialects: on(anthropic, chat),
		patches: with(onLoad("r.Images = nil")),
	},
	{
		Name: "summarises-image-bytes", Bug: "Writes images into the summary request as base64.",
		Kind: "image-as-text", Requirements: breaks("REPLAY-6"), Dialects: on(anthropic, chat),
		patches: with(instead(summaryGo, "p.Text += imageMark", "p.Text += p.Images[0].Data")),
	},
}
