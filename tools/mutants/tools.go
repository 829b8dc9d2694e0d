package mutants

const atArguments = "arguments, ok := compactObject(p.Arguments)"

// acceptsCutCalls ends a reply where its stream ends, if a call had begun.
var acceptsCutCalls = together(
	collectsArguments,
	before(streamGo, atStreamEnd, "if reply, err := assumeFinished(d); hasCall(reply.Parts) { return reply, err }"),
)

// editsTools changes each tool as it is offered in work requests.
func editsTools(code string) patch {
	return before(attemptGo, atWorkRequest, "req.Tools = slices.Clone(req.Tools); for i := range req.Tools { tool := &req.Tools[i]; "+code+" }")
}

// toolMutants run the wrong calls, or return the wrong results.
var toolMutants = []Mutant{
	{
		Name: "merges-parallel-calls", Bug: "Adds each fragment of arguments to the newest call, whatever its index.",
		Kind:         "failed-without-cause",
		Requirements: breaks("CORE-3"), Dialects: on(chat, responses), FieldFault: "fragments of parallel calls are mixed",
		patches: with(
			condition(chatGo, "call.index == fragment.Index", "true"),
			after(responsesGo, "malformed := parseFrame(data, &f)", "d.collectArguments(kind, len(d.items)-1, f.Delta)"),
			value(responsesGo, "[]byte(item.Arguments)", "d.arguments"),
		),
	},
	{
		// Gemini's arguments are an object, never a string that may be empty.
		Name: "skips-call-without-arguments", Bug: "Waits for a call's arguments to parse, so one that has none never runs.",
		Kind:         "call-never-ran",
		Requirements: breaks("CORE-3"), Dialects: on(anthropic, chat), FieldFault: "a call with no parameters is lost",
		patches: with(
			value(anthropicStreamGo, "cmp.Or(body, string(b.Input))", "body"),
			before(attemptGo, "«parts = slices.Clone(parts)»", "parts = keepParts(parts, func(p provider.Part) bool { return p.Kind != provider.Call || len(p.Arguments) > 0 })"),
		),
	},
	{
		Name: "runs-first-call-only", Bug: "Takes only the first call of a reply.",
		Kind:         "call-never-ran",
		Requirements: breaks("CORE-3"),
		patches:      with(before(turnGo, "message := r.committable(reply)", "reply.Parts = upToFirstCall(reply.Parts)")),
	},
	{
		Name: "pairs-results-by-arrival", Bug: "Pairs the results of parallel calls in the order that the tools finish.",
		Kind:         "result-altered",
		Requirements: breaks("CORE-3"),
		FoundBy:      scenarios("core/parallel-calls"),
		patches:      with(after(toolsGo, "result := <-results", "result.CallID, calls = calls[0].CallID, calls[1:]")),
	},
	{
		Name: "hides-tool-error", Bug: "Gives the model an empty result in place of a tool's error.",
		Kind:         "result-altered",
		Requirements: breaks("CORE-3"),
		patches:      with(after(toolsGo, "result := <-results", "if result.IsError { result.ToolResult = protocol.ToolResult{} }")),
	},
	{
		Name: "retries-failed-tool", Bug: "Runs a tool again, unasked, when it returns an error.",
		Kind:         "tool-ran-twice",
		Requirements: breaks("CORE-3"),
		patches: with(instead(toolsGo, "results <- toolResult{call.CallID, r.runTool(ctx, call)}",
			"result := r.runTool(ctx, call); if result.IsError { result = r.runTool(ctx, call) }; results <- toolResult{call.CallID, result}")),
	},
	{
		Name: "repairs-cut-arguments", Bug: "Closes the quotes and braces of arguments whose stream ended early, and runs the call.",
		Kind:         "tool-ran-on-cut-arguments",
		Requirements: breaks("CORE-5"), Dialects: on(anthropic, chat, responses, bedrock),
		patches: with(acceptsCutCalls, before(attemptGo, atArguments, "p.Arguments = repairJSON(p.Arguments)")),
	},
	{
		Name: "cut-arguments-become-empty", Bug: "Runs a call with no arguments when those that came do not parse.",
		Kind:         "tool-ran-on-cut-arguments",
		Requirements: breaks("CORE-5"), Dialects: on(anthropic, chat, responses, bedrock),
		patches: with(acceptsCutCalls, after(attemptGo, atArguments, `if !ok { arguments, ok = []byte("{}"), true }`)),
	},
	{
		Name: "runs-call-cut-by-limit", Bug: "Runs a call that the output limit cut short, on repaired arguments.",
		Kind:         "tool-ran-on-cut-arguments",
		Requirements: breaks("CORE-5"), Dialects: on(anthropic, chat, responses, bedrock),
		patches: with(
			collectsArguments,
			instead(streamGo, "return d.reply()", "reply, err := assumeFinished(d); reply.Truncated = reply.Truncated && !hasCall(reply.Parts); return reply, err"),
			before(attemptGo, atArguments, "p.Arguments = repairJSON(p.Arguments)"),
		),
	},
	{
		Name: "dedupes-calls-by-name", Bug: "Keeps a reply's calls in a map by tool name, so of two calls to one tool only one runs.",
		Kind:         "call-never-ran",
		Requirements: breaks("CORE-3"),
		patches: with(before(turnGo, "message := r.committable(reply)",
			"seen := map[string]bool{}; reply.Parts = keepParts(reply.Parts, func(p provider.Part) bool { first := !seen[p.Name]; seen[p.Name] = true; return first || p.Kind != provider.Call })")),
	},
	{
		Name: "drops-falsy-arguments", Bug: "Leaves out arguments that are false, zero or empty.",
		Kind:         "tool-ran-with-wrong-arguments",
		Requirements: breaks("CORE-3"),
		patches:      with(before(toolsGo, "result, err := await(limited,", "call.Arguments = withoutFalsy(call.Arguments)")),
	},
	{
		Name: "omits-empty-result", Bug: "Sends no result for a tool that returned nothing.",
		Kind:         "session-broken",
		Requirements: breaks("CORE-3"),
		patches:      with(sendsParts(`if p.Kind == provider.Result && p.Text == "" { return false }`)),
	},
	{
		Name: "error-looks-like-result", Bug: "Sends a tool's error without the dialect's mark for one.",
		Kind:         "result-mismarked",
		Requirements: breaks("CORE-3"), Dialects: on(anthropic, bedrock),
		patches: with(sendsParts("p.IsError = false")),
	},
	{
		Name: "result-looks-like-error", Bug: "Marks every result as an error.",
		Kind:         "result-mismarked",
		Requirements: breaks("CORE-3"), Dialects: on(anthropic, gemini, bedrock),
		patches: with(sendsParts("p.IsError = p.Kind == provider.Result")),
	},
	{
		Name: "bad-arguments-become-empty", Bug: "Runs a call with no arguments when the model finished some that do not parse.",
		Kind:         "tool-ran-on-cut-arguments",
		Requirements: breaks("CORE-5"), Dialects: on(chat, responses),
		patches: with(after(attemptGo, atArguments, `if !ok { arguments, ok = []byte("{}"), true }`)),
	},
	{
		Name: "drops-null-arguments", Bug: "Leaves out arguments that are null.",
		Kind:         "tool-ran-with-wrong-arguments",
		Requirements: breaks("CORE-3"),
		patches:      with(before(toolsGo, "result, err := await(limited,", "call.Arguments = withoutNulls(call.Arguments)")),
	},
	{
		Name: "drops-tool-schemas", Bug: "Offers each tool with no parameters.",
		Kind:         "tool-definition-lost",
		Requirements: breaks("CORE-6"),
		patches:      with(editsTools("tool.Parameters = []byte(`{\"type\":\"object\",\"properties\":{}}`)")),
	},
	{
		Name: "fallback-drops-descriptions", Bug: "Leaves out the tools' descriptions when it restates them for a fallback.",
		Kind:         "tool-definition-lost",
		Requirements: breaks("FALLBACK-7"),
		patches:      with(editsTools(`if r.at > 0 { tool.Description = "" }`)),
	},
	{
		Name: "step-limit-completes", Bug: "Reports a prompt whose steps ran out as completed.",
		Kind:         "unfinished-task-passed-off",
		Requirements: breaks("CORE-4"),
		patches:      with(instead(turnGo, `return failure(protocol.ClassLimit, "the prompt reached its limit of %d steps", r.config.MaxSteps)`, "return nil")),
	},
	{
		Name: "unknown-tool-gets-no-result", Bug: "Skips a call to a tool that it does not have, and leaves the call unanswered.",
		Kind:         "session-broken",
		Requirements: breaks("CORE-3"),
		patches:      with(sendsParts("if p.Kind == provider.Result && !hasTool(req.Tools, p.Name) { return false }")),
	},
	{
		Name: "merges-calls-that-share-an-index", Bug: "Goes by a call's index alone, though some vendors number every call 0.",
		Kind:         "legal-stream-rejected",
		Requirements: breaks("CORE-7"), Dialects: on(chat),
		patches: with(before(chatGo, "id, name := cmp.Or(fragment.ID,", "if call.index == fragment.Index { return call }")),
	},
}
