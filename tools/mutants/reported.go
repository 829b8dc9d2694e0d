package mutants

// reportedMutants stand for publicly reported bugs that were planted blind, and that the suite missed at first.
var reportedMutants = []Mutant{
	{
		Name: "results-in-separate-turns", Bug: "Sends each result of a step to Gemini as a turn of its own.",
		Kind: "calls-unpaired", Requirements: breaks("CORE-3"), Dialects: on(gemini),
		FieldFault: "parallel results go back in separate turns",
		patches: with(before(geminiGo, "body.Contents = append(body.Contents, toGemini(m,",
			"for m.Role == protocol.RoleTool && len(m.Parts) > 1 { "+
				"body.Contents = append(body.Contents, toGemini(Message{Role: m.Role, Parts: m.Parts[:1]}, withoutID, false)); "+
				"m.Parts = m.Parts[1:] }")),
	},
	{
		Name: "approval-counts-as-tool-time", Bug: "Starts the tool limit before it asks for approval.",
		Kind: "call-never-ran", Requirements: breaks("CORE-10"), Dialects: on(anthropic, chat),
		FieldFault: "an approved call times out while the user decides",
		FoundBy:    scenarios("core/approval-slow"),
		patches: with(before(toolsGo, "approval, err := await(ctx,",
			"var stop func(); ctx, stop = context.WithTimeout(ctx, millis(r.config.Timeouts.ToolMS)); defer stop()")),
	},
	{
		Name: "compaction-drops-prompt-images", Bug: "Keeps only the text of the current prompt when it compacts.",
		Kind: "image-lost", Requirements: breaks("REPLAY-6"), Dialects: on(anthropic, chat),
		FieldFault: "compaction drops the current prompt's images",
		patches:    with(before(rebuildGo, "p := plan{kept:", "o.prompt = userMessage(o.prompt.Text())")),
	},
	{
		Name: "drops-schema-definitions", Bug: "Copies only the type, properties and required of a tool's schema.",
		Kind: "tool-definition-lost", Requirements: breaks("CORE-6"),
		FieldFault: "a tool's schema loses its definitions",
		patches: with(editsTools(`var schema map[string]json.RawMessage; _ = json.Unmarshal(tool.Parameters, &schema); ` +
			`delete(schema, "$defs"); tool.Parameters, _ = json.Marshal(schema)`)),
	},
	{
		Name: "model-id-not-escaped", Bug: "Puts a Bedrock model's id into the path as it is.",
		Kind: "request-invalid", Requirements: breaks("CORE-6"), Dialects: on(bedrock),
		FieldFault: "the slash of a model's ARN is not escaped",
		patches:    with(value(bedrockGo, "url.PathEscape(req.Provider.Model.ID)", "req.Provider.Model.ID")),
	},
	{
		Name: "listed-statuses-only", Bug: "Takes a status over 504, other than 529, for a refused request.",
		Kind: "gave-up-early", Requirements: breaks("RECOVERY-5"), Dialects: on(anthropic, chat),
		FieldFault: "a proxy's 52x status is not retried",
		patches:    with(condition(errorsGo, "status >= 500", "status >= 500 && (status <= 504 || status == 529)")),
	},
	{
		Name: "cooldown-blocks-fallback", Bug: "Fails a prompt at once while the primary's wait lasts.",
		Kind: "no-fallback", Requirements: breaks("FALLBACK-1"), Dialects: on(anthropic, chat),
		FieldFault: "a primary in cooldown keeps the fallback from being tried",
		patches: with(before(routerGo, "reply, err := r.ask(ctx)",
			"if h := r.holds[endpoint(r.current())]; time.Until(h.until) > time.Second { return provider.Reply{}, h.cause }")),
	},
	{
		Name: "cancel-erases-step", Bug: "Forgets a cancelled step, with the calls that had finished.",
		Kind: "tool-ran-twice", Requirements: breaks("RECOVERY-7"), Dialects: on(anthropic, chat),
		FieldFault: "a cancel erases finished calls",
		patches: with(after(turnGo, "err = r.runTools(ctx, calls)",
			"if ctx.Err() != nil && len(calls) > 0 { r.log.messages = r.log.messages[:len(r.log.messages)-2] }")),
	},
}
