package mutants

// The places where patches most often hook in.
const (
	atOutcome     = "«err := r.loop(ctx)»"
	atFallback    = `r.at, r.turnState = r.at+1, ""`
	atWorkRequest = "r.log.view(r.current())\n\t«return req»"
	atStreamEnd   = `return Reply{}, failure(protocol.ClassBrokenStream, "the stream ended before the reply was finished")`
	atStreamError = "break\n\t\t}\n\t\t«if err != nil {\n\t\t\treturn Reply{}, err\n\t\t}»"
	atMayRetry    = "«if attempts >= r.config.Retry.MaxAttempts || failed.NoRetry || failed.Wait > longestHold {\n\t\treturn false\n\t}»"
	atCanFallBack = "!stopsShort(failed.Class) && r.at+1 < len(r.chain)"
	atReadError   = `err = failure(protocol.ClassBrokenStream, "the stream broke: %v", err)`
	atClient      = "resp, err := «client».Do(post)"
)

// These patches serve several subjects. Some are sound once declared, and a bug when they are not.
var (
	acceptsEmptyReplies = condition(attemptGo, "!hasContent(provider.Message{Parts: parts})", "false")
	collectsArguments   = after(responsesGo, "malformed := parseFrame(data, &f)", "d.collectArguments(kind, f.Index, f.Delta)")

	hasNoValve        = condition(turnGo, "!r.turn.valve.Observe(reading, r.trigger())", "true")
	neverMeasures     = condition(rebuildGo, "requestSize(req) <= capacity(req.Provider.Model.Window)", "true")
	givesUpOnOverflow = condition(routerGo, "failed.Class == protocol.ClassOverflow && overflows < maxOverflowRebuilds", "false")

	staysOnFallback = together(
		after(turnGo, "r.chain[0].Model = s.log.Model", "r.at = s.extra.answeredAt"),
		after(turnGo, "r.answered, r.text = new(r.current()), message.Text()", "r.Session.extra.answeredAt = r.at"),
	)
	failsAfterOutput = together(
		before(attemptGo, "r.discard(shown.String())", "failed.AfterOutput = shown.Len() > 0"),
		after(routerGo, "reply, failed := r.attemptAloud(ctx)", "if failed != nil && failed.AfterOutput { return reply, failed }"),
		noFallbackIf("failed.AfterOutput"),
	)
	keepsPartialText = together(
		before(attemptGo, "var shown strings.Builder", `r.discard(r.extra.partial); r.extra.partial = ""`),
		instead(attemptGo, "r.discard(shown.String())", "r.extra.partial = shown.String()"),
		after(turnGo, atOutcome, "r.commitPartialText()"),
	)
	dropsFailedPrompts = together(
		before(transcriptGo, "t.messages = append(t.messages, userMessage(r.Prompt, r.Images...))", "t.checkpoint()"),
		after(transcriptGo, "t.reports, t.awaited = append(t.reports, *r.Report), nil", "if r.Report.Status != protocol.Completed { t.rollBack() }"),
	)
	runsToolsInTurn = instead(toolsGo,
		"for _, call := range calls {\n\t\tgo func() { results <- toolResult{call.CallID, r.runTool(ctx, call)} }()\n\t}",
		"go func() { for _, call := range calls { results <- toolResult{call.CallID, r.runTool(ctx, call)} } }()")
	batchesText = instead(sessionGo, "s.host.OnEvent(e)", "s.emitBatched(e)")
	// startsToolsEarly runs a call as soon as it is whole, while the reply still streams.
	startsToolsEarly = together(
		after(streamGo, "err = dispatch(event, d, emit)", "announceWholeCalls(d, emit)"),
		instead(attemptGo, "r.noteTurnState(e.TurnState)", "if e.Whole != nil { r.startWholeCalls(e.Whole); continue }; r.noteTurnState(e.TurnState)"),
		before(attemptGo, "var shown strings.Builder", "r.extra.early = &earlyCalls{ctx: ctx}"),
		instead(toolsGo, "results <- toolResult{call.CallID, r.runTool(ctx, call)}", "results <- toolResult{call.CallID, r.earlyResult(ctx, call)}"),
	)
)

// sendsHistory changes the messages of each work request, and leaves the stored ones alone.
func sendsHistory(code string) patch { return before(attemptGo, atWorkRequest, "req.Messages = "+code) }

// sendsParts does that part by part: code may change the part p of the message m, or drop it by
// returning false.
func sendsParts(code string) patch {
	return sendsHistory("editParts(req.Messages, func(m provider.Message, p *provider.Part) bool { " + code + "; return true })")
}

// alsoRetries retries the errors for which the condition on failed holds, within the attempts.
func alsoRetries(when string) patch {
	return after(routerGo, atMayRetry, "if "+when+" { return true }")
}

func neverRetries(when string) patch {
	return before(routerGo, atMayRetry, "if "+when+" { return false }")
}

func noFallbackIf(when string) patch {
	return before(routerGo, "return "+atCanFallBack, "if "+when+" { return false }")
}

// reportsOutcome changes the outcome on its way out.
func reportsOutcome(code string) patch { return before(turnGo, "«return outcome»\n", code) }

// reportsState changes the state on its way out.
func reportsState(code string) patch {
	return instead(serverGo, "return ready(to.State()), nil", "state := to.State(); "+code+"; return ready(state), nil")
}

// readsBody puts a reader of the overlay between the response and the parser.
func readsBody(reader string) patch {
	return before(streamGo, "framed := &bareJSON{", "body = "+reader)
}
