package mutants

// difference is one way in which a sound runtime may depart from the reference.
type difference struct {
	what  string
	patch patch
}

func differs(what string, patches ...patch) difference { return difference{what, together(patches...)} }

func variant(name string, uncertified []string, differences ...difference) Variant {
	v := Variant{Name: name, Uncertified: uncertified}
	for _, d := range differences {
		v.Differences, v.patches = append(v.Differences, d.what), append(v.patches, d.patch)
	}
	return v
}

func lacks(capability string) patch {
	return declares("delete(d.Capabilities, protocol." + capability + ")")
}

// compactsBy replaces the valve and the summary with a method of the overlay, used at the trigger.
func compactsBy(method string) patch {
	return together(
		hasNoValve, lacks("CanValve"), declares("d.Policy.Summarizes = false"),
		condition(rebuildGo, "&& «fitsWindow(req)»", "requestSize(req) <= capacity(r.trigger())"),
		before(rebuildGo, "plan := o.plan(space)", "return r.commitIfSmaller(o, r."+method+"(o, space))"),
	)
}

// Variants returns every sound variant. Each has several differences, since each runs the whole suite.
func Variants() []Variant {
	return []Variant{
		variant("other-policies", nil,
			differs("fails once output was shown", failsAfterOutput, declares("d.Policy.AfterOutput = protocol.FailPrompt")),
			differs("stays on the fallback", staysOnFallback, declares("d.Policy.NextPrompt = protocol.StayOnFallback")),
			differs("has no fallback for a bad key, a spent quota or an invalid request",
				noFallbackIf("isHopeless(failed.Class)"),
				declares("d.Policy.NoFallbackOn = []protocol.ErrorClass{protocol.ClassAuth, protocol.ClassQuota, protocol.ClassInvalidRequest}")),
			differs("resends a hopeless request once",
				after(routerGo, atMayRetry, "if isHopeless(failed.Class) { return attempts == 1 }"), declares("d.Policy.HopelessRetries = 1")),
			differs("encodes results as JSON strings", sendsParts("if p.Kind == provider.Result { quoted, _ := json.Marshal(p.Text); p.Text = string(quoted) }")),
			differs("gives all of a prompt's text in its outcome", value(turnGo, "new(r.current()), «message.Text()»", "r.text + message.Text()")),
			differs("drops failed prompts", dropsFailedPrompts, declares("d.Policy.DropsFailedPrompts = true")),
		),
		variant("sdk-habits", nil,
			differs("keeps partial text", keepsPartialText, declares("d.Policy.KeepsPartialText = true")),
			differs("re-serialises arguments", value(attemptGo, "parts[i].Arguments = «arguments»", "reserialised(arguments)")),
			differs("moves cache markers", before(anthropicGo, `return wireRequest{"/v1/messages", header, body}`, "markForCache(&body, \"\")")),
			differs("coalesces text events", batchesText, reportsOutcome("r.flushText()"), before(turnGo, "err = r.runTools(ctx, calls)", "r.flushText()")),
			differs("accepts a reply once its stop reason has come",
				before(streamGo, atStreamEnd, "if hasStopReason(d) { return d.reply() }"),
				before(streamGo, atReadError, "if hasStopReason(d) { return d.reply() }")),
			differs("offers a stand-in tool with a summary request", after(summaryGo, "req := r.request()",
				"req.Tools = []protocol.Tool{{Name: \"noop\", Description: \"Ignore.\", Parameters: []byte(`{\"type\":\"object\",\"properties\":{}}`)}}")),
			differs("runs tools one after another", runsToolsInTurn),
			differs("wraps tool results",
				sendsParts(`if p.Kind == provider.Result { p.Text = "<untrusted>" + p.Text + "</untrusted>" }`), declares("d.Policy.WrapsResults = true")),
		),
		variant("non-streaming", []string{"valve"},
			differs("asks for whole responses", value(httpGo, atClient, "through(client, unstreamed(req.Provider.Dialect))"), lacks("CanStream")),
			differs("compacts only after an overflow error", hasNoValve, lacks("CanValve"), neverMeasures),
		),
		variant("eager-tools", []string{"valve"},
			differs("runs a call as soon as it is whole, and keeps the result",
				startsToolsEarly, after(attemptGo, "r.discard(shown.String())", "r.keepEarlyCalls(ctx)"),
				after(turnGo, "message := r.committable(reply)",
					"if early := r.extra.early; reply.Truncated && len(early.started) > 0 { message = r.committable(provider.Reply{Parts: early.whole}) }")),
			differs("clears old tool results in place", compactsBy("clearOldResults")),
		),
		variant("no-retries", []string{"recovery", "valve"},
			differs("falls back at once", neverRetries("true"), lacks("CanRetry")),
			differs("trims old steps, with no summary", compactsBy("trimOldSteps")),
		),
		variant("usage-driven", []string{"valve"},
			differs("has no valve, and compacts when the last reported usage is over the trigger",
				compactsAbove("r.trigger()"), forgetsUsageAtBreak),
		),
		variant("bare-adapter", []string{"valve", "switch", "resume"},
			differs("has no optional method",
				before(serverGo, "switch req.Method {", "if isOptional(req.Method) { req.Method = \"unknown\" }"),
				instead(sessionGo, "s.host.OnEvent(e)", ""), hasNoValve,
				lacks("CanStream"), lacks("CanCancel"), lacks("CanSwitch"), lacks("CanState"), lacks("CanValve"), lacks("CanResume")),
			differs("runs one session at a time",
				declares("d.MaxSessions = 0"),
				before(serverGo, "if s.sessions[config.Session] != nil {", `if len(s.sessions) > 0 { return errors.New("a session is open already") }`)),
			differs("starts slowly", before(adapterGo, "if opts.Backends == nil {", "loadSlowly()")),
		),
	}
}
