package mutants

const atRebuilt = "rebuilt := plan.messages(summary)"

// compactsAbove replaces the valve with a plain guard on the last reported usage.
func compactsAbove(limit string) patch {
	return together(
		hasNoValve, lacks("CanValve"),
		after(turnGo, "message := r.committable(reply)", "if reply.InputTokens > 0 { r.extra.usage = reply.InputTokens }"),
		condition(rebuildGo, "&& «fitsWindow(req)»", "r.extra.usage < "+limit+" && fitsWindow(req)"),
	)
}

var forgetsUsageAtBreak = after(rebuildGo, atRebuilt, "r.extra.usage = 0")

// breakMutants have no valve, so only the wire can show their bugs.
var breakMutants = []Mutant{
	{
		Name: "keeps-usage-after-break", Bug: "Goes by the last usage that was reported, even if that was before a compaction.",
		Kind:         "break-without-crossing",
		Requirements: breaks("CONTEXT-6"), Dialects: on(chat, responses, gemini), FieldFault: "stale usage compacts again",
		FoundBy: scenarios("context/break-stale-usage"),
		patches: with(compactsAbove("r.trigger()")),
	},
	{
		Name: "lowers-trigger-after-break", Bug: "Takes the size before its first compaction as used for good, and so compacts ever sooner.",
		Kind:         "break-without-crossing",
		Requirements: breaks("CONTEXT-6"),
		FoundBy:      scenarios("context/break-once"),
		patches:      with(compactsAbove("pick(r.log.rebuilt != nil, r.trigger()/2, r.trigger())"), forgetsUsageAtBreak),
	},
	{
		Name: "compacts-on-each-attempt", Bug: "Checks the last usage before every attempt, so a retry after a break compacts again.",
		Kind:         "break-without-crossing",
		Requirements: breaks("CONTEXT-6"),
		FoundBy:      scenarios("context/break-then-failure"),
		patches: with(
			compactsAbove("r.trigger()"),
			before(routerGo, "reply, failed := r.attemptAloud(ctx)",
				"if attempts > 0 && r.extra.usage >= r.trigger() { _ = r.rebuildAfterOverflow(ctx, &provider.Error{}) }"),
		),
	},
	{
		Name: "stops-after-break", Bug: "Ends the turn once it has compacted, and waits for the user to say continue.",
		Kind:         "unfinished-task-passed-off",
		Requirements: breaks("CONTEXT-7"), FieldFault: "the agent stops after compaction",
		FoundBy: scenarios("context/break-once"),
		patches: with(
			compactsAbove("r.trigger()"),
			before(turnGo, "reply, err := r.route(ctx)", "if r.extra.usage >= r.trigger() { return true, r.rebuildIfNeeded(ctx) }"),
		),
	},
	{
		Name: "compacts-for-ever", Bug: "Compacts and tries again after each overflow, with no bound.",
		Kind:         "endless-requests",
		Requirements: breaks("CONTEXT-7"), FieldFault: "compaction loops without end",
		FoundBy: scenarios("context/break-never-fits"),
		patches: with(before(routerGo, "reply, failed := r.attemptAloud(ctx)", "overflows = 0"),
			instead(routerGo, "«if err := r.rebuildAfterOverflow(ctx, failed); err != nil {\n\t\t\t\treturn provider.Reply{}, err\n\t\t\t}»",
				"_ = r.rebuildAfterOverflow(ctx, failed)")),
	},
	{
		Name: "compacts-until-usage-falls", Bug: "Compacts and asks again for as long as a reply reports a full window.",
		Kind: "endless-requests", Requirements: breaks("CONTEXT-7"), FoundBy: scenarios("context/break-is-futile"),
		patches: with(hasNoValve, lacks("CanValve"), after(turnGo, "reply, err := r.route(ctx)",
			"for err == nil && reply.InputTokens >= r.current().Model.Window*9/10 { "+
				"r.discard(provider.Message{Parts: reply.Parts}.Text()); "+
				"_ = r.rebuildAfterOverflow(ctx, &provider.Error{}); reply, err = r.route(ctx) }")),
	},
}
