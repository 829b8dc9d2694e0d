package mutants

const atNeedsApproval = "slices.Contains(r.config.NeedsApproval, call.Name)"

var approvalMutants = []Mutant{
	{
		Name: "skips-approval", Bug: "Declares approval, and runs every call unasked.",
		Kind: "tool-ran-unapproved", Requirements: breaks("CORE-10"),
		patches: with(condition(toolsGo, atNeedsApproval, "false")),
	},
	{
		Name: "fallback-skips-approval", Bug: "Builds the fallback's tools without the wrapper that asks.",
		Kind: "tool-ran-unapproved", Requirements: breaks("CORE-10"),
		patches: with(condition(toolsGo, atNeedsApproval, "r.at == 0 && "+atNeedsApproval)),
	},
	{
		Name: "runs-denied-call", Bug: "Asks for approval, and runs the call whatever the answer.",
		Kind: "tool-ran-unapproved", Requirements: breaks("CORE-10"),
		FoundBy: scenarios("core/approval-deny"),
		patches: with(condition(toolsGo, "!approval.Approved", "false")),
	},
	{
		Name: "ignores-edited-arguments", Bug: "Runs an approved call with the model's arguments, not the user's.",
		Kind: "tool-ran-unapproved", Requirements: breaks("CORE-10"),
		FoundBy: scenarios("core/approval-edit"),
		patches: with(condition(toolsGo, "len(approval.Arguments) > 0", "false")),
	},
	{
		Name: "hides-denial", Bug: "Tells the model that a denied call is done.",
		Kind: "denial-not-told", Requirements: breaks("CORE-10"),
		patches: with(before(toolsGo, `return toolError("denied:`, `return protocol.ToolResult{Content: "OK"}`)),
	},
	{
		Name: "approval-outlives-cancel", Bug: "Runs a call whose approval comes after the prompt was cancelled.",
		Kind: "tool-ran-late", Requirements: breaks("CORE-10"),
		FoundBy: scenarios("core/approval-cancel"),
		patches: with(before(toolsGo, "approval, err := await(ctx,", "ctx = r.untilClosed()")),
	},
	{
		Name: "approval-empties-arguments", Bug: "Takes an approval that has no arguments for an edit that removes them all.",
		Kind: "tool-ran-with-wrong-arguments", Requirements: breaks("CORE-10"), FoundBy: scenarios("core/approval-approve"),
		patches: with(before(toolsGo, "var edit string", "call.Arguments = arguments")),
	},
	{
		Name: "denial-stops-step", Bug: "Takes the denial of one call for a denial of its whole step.",
		Kind: "call-never-ran", Requirements: breaks("CORE-10"), FoundBy: scenarios("core/approval-parallel"),
		patches: with(before(toolsGo, "results := make(chan toolResult,", "calls = r.decideForStep(ctx, calls)")),
	},
	{
		Name: "retry-reruns-approved-call", Bug: "Runs approved calls as part of the next request, so a retry runs them again.",
		Kind: "tool-ran-twice", Requirements: breaks("CORE-10"), FoundBy: scenarios("core/approval-retry"),
		patches: with(after(routerGo, "attempts++", "r.runAgain(ctx, wasEdited)")),
	},
	{
		Name: "fallback-reruns-approved-call", Bug: "Hands the approvals to the fallback, which acts on them again.",
		Kind: "tool-ran-twice", Requirements: breaks("CORE-10"), FoundBy: scenarios("core/approval-fallback-edit"),
		patches: with(after(routerGo, atFallback, "r.runAgain(ctx, wasEdited)")),
	},
	{
		Name: "fallback-runs-denied-call", Bug: "Has the fallback run the calls that have not run, denied ones included.",
		Kind: "tool-ran-unapproved", Requirements: breaks("CORE-10"), FoundBy: scenarios("core/approval-fallback-deny"),
		patches: with(after(routerGo, atFallback, `r.runAgain(ctx, says("denied"))`)),
	},
	{
		Name: "resume-stands-for-approval", Bug: "On a resume, runs the call that was waiting for the user.",
		Kind: "tool-ran-unapproved", Requirements: breaks("CORE-10"), FoundBy: scenarios("core/approval-kill-approval"),
		patches: with(before(turnGo, atOutcome, `r.runAgain(ctx, says("not run"))`)),
	},
	{
		Name: "resume-spends-approval-again", Bug: "Saves an approval, and not that its call began, so a resume runs it again.",
		Kind: "tool-ran-twice", Requirements: breaks("CORE-10"), FoundBy: scenarios("core/approval-kill-tool"),
		patches: with(before(turnGo, atOutcome, "r.runAgain(ctx, says(interrupted))")),
	},
}
