package mutants

const atFrameError = "if err != nil {\n\t\t\t«return 0, err»"

// cloudMutants mishandle Bedrock's frames, or what Azure and Vertex add to a dialect.
var cloudMutants = []Mutant{
	{
		Name: "cut-frame-ends-reply", Bug: "Drops the half of a binary frame that came last, and ends the reply there.",
		Kind:         "cut-answer-passed-off",
		Requirements: breaks("CORE-4"), Dialects: on(bedrock),
		patches: with(
			readsBody("markCutFrame(body)"),
			before(streamGo, atStreamEnd, "if endedInsideFrame(body) { return assumeFinished(d) }"),
		),
	},
	{
		Name: "skips-bad-checksum", Bug: "Skips a binary frame whose checksum is wrong, and completes without its text.",
		Kind:         "answer-altered",
		Requirements: breaks("CORE-4"), Dialects: on(bedrock),
		patches: with(before(eventStreamGo, atFrameError, "if err == (eventstream.ChecksumError{}) { continue }")),
	},
	{
		Name: "guardrail-is-answer", Bug: "Passes a guardrail's text off as the model's answer.",
		Kind:         "cut-answer-passed-off",
		Requirements: breaks("CORE-4"), Dialects: on(bedrock),
		patches: with(before(bedrockStreamGo, "switch d.stop {",
			`if d.stop == "guardrail_intervened" { d.stop = "end_turn" }`)),
	},
	{
		Name: "trusts-first-chunk", Bug: "Wants a choice in the first chunk, where Azure has none.",
		Kind:         "legal-stream-rejected",
		Requirements: breaks("CORE-7"), Dialects: on(chat),
		patches: with(before(chatGo, "d.input = cmp.Or(f.Usage.Prompt, d.input)",
			`if d.stop == "" && len(f.Choices) == 0 { return failure(protocol.ClassBrokenStream, "no choices") }`)),
	},
}
