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
		patches: with(condition(toolsGo, "!approval.Approved", "false")),
	},
	{
		Name: "ignores-edited-arguments", Bug: "Runs an approved call with the model's arguments, not the user's.",
		Kind: "tool-ran-unapproved", Requirements: breaks("CORE-10"),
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
		patches: with(before(toolsGo, "approval, err := await(ctx,", "ctx = r.untilClosed()")),
	},
}
