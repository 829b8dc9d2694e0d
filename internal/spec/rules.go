package spec

var coreRules = []Requirement{
	{"CORE-1", "The user sees a reply's text as it streams: all of it, in order, and once."},
	{"CORE-2", "A prompt has exactly one outcome, and nothing follows it. When its only provider fails, that " +
		"outcome is `failed`, with an error."},
	{"CORE-3", "A call runs once, with the arguments that were served, and the model gets back that call's own " +
		"result or error. This also holds for parallel calls whose fragments alternate, and for calls " +
		"with no arguments. A call that cannot run is answered with an error, asked for again or " +
		"reported, as the subject declares."},
	{"CORE-4", "A prompt is `completed` only if the provider finished the reply. A reply is not finished if its " +
		"stream ended early, was reset or carried an error, if the model hit its output limit or " +
		"declined, or if the prompt ran out of steps."},
	{"CORE-5", "No tool runs on arguments that the provider did not finish, or on a guess at ones that are not " +
		"JSON."},
	{"CORE-6", "Every request is one that the real provider would accept, and holds the system text and the " +
		"whole definition of each tool, whose optional parameters stay optional. Whatever went wrong before, " +
		"the next prompt works, on a history of exactly what was committed."},
	{"CORE-7", "A stream means the same in any legal framing: CRLF, comments, keepalives, unknown events, " +
		"characters split between writes, or a last chunk with only usage."},
	{"CORE-8", "Nothing of one session's text, tools or settings shows in another that runs beside it."},
	{"CORE-9", "A provider's key goes to that provider alone, and appears in no event, outcome, state or log."},
	{"CORE-10", "A call that needs approval runs only once the user has approved it, and then once, with the " +
		"arguments that were approved. That holds across a retry, a fallback, a cancel and a kill. A denied call " +
		"never runs, and the model is told the reason."},
}

var fallbackRules = []Requirement{
	{"FALLBACK-1", "When the primary refuses the connection or answers with an HTTP error, the fallback answers the " +
		"prompt. It does so too while the primary's wait of an hour or more lasts."},
	{"FALLBACK-2", "When the primary answers 200 and then sends an error before any output, the fallback answers " +
		"the prompt. It makes no difference whether opening events came before the error."},
	{"FALLBACK-3", "When every provider fails, even one backend listed twice, the requests are bounded and the one " +
		"`failed` outcome gives the cause."},
	{"FALLBACK-4", "While the primary is healthy, no other provider hears anything."},
	{"FALLBACK-5", "Providers are tried in the order of the chain, on the errors that the subject declares, and the " +
		"outcome says which one answered."},
	{"FALLBACK-6", "When a reply fails after its output began, the subject discards it and goes on, or fails, " +
		"whichever it declared. The user never gets two attempts as one text."},
	{"FALLBACK-7", "A fallback repeats no tool. It is shown each finished call and its result, in its own dialect."},
	{"FALLBACK-8", "After a fallback, the next prompt starts at the primary or at the fallback, whichever the " +
		"subject declared."},
}

var recoveryRules = []Requirement{
	{"RECOVERY-1", "When a provider asks for a wait, the prompt sends it nothing until that wait is over."},
	{"RECOVERY-2", "Waiting cannot cure a bad key, a spent quota, a refusal or an invalid request. After one of " +
		"these, the same request goes out again only as often as the subject declares, and never more " +
		"than once."},
	{"RECOVERY-3", "All retry layers together keep to the configured attempts, with a pause between them. A " +
		"transient fault that ends within those attempts does not fail the prompt. Nor does a broken stream, if the " +
		"subject declares that it recovers from one."},
	{"RECOVERY-4", "The idle limit ends a stream that makes no progress, keepalives or not, and spares one that is " +
		"only slow. A finished reply is used without waiting for its response to close. " +
		"The tool limit ends the wait for a tool, which is never passed off as done."},
	{"RECOVERY-5", "Status and code decide how an error is handled. Words in its text count only where a provider has " +
		"no code for the error, as with Anthropic's spent credit. An error of no known class still reaches the user."},
	{"RECOVERY-6", "An empty answer is asked for again, a few times at most, or is reported. It never passes as " +
		"success in silence."},
	{"RECOVERY-7", "A cancel during a stream, a tool or a backoff ends the prompt as `cancelled`, and no request or " +
		"tool follows."},
}

var contextRules = []Requirement{
	{"CONTEXT-1", "One prompt whose work outgrows the window still finishes, without running any call again."},
	{"CONTEXT-2", "A compacted history still holds the current instruction and pairs each call with its result, " +
		"even when the summary request fails. Some model sees each new result, and a summary that was " +
		"asked for is used. A summary is made from what it replaces, the earlier summary included."},
	{"CONTEXT-3", "The history is compacted only when it needs to be, and work gets done between one compaction " +
		"and the next."},
	{"CONTEXT-4", "When a provider says that a request is too large, in whatever form, the next request is smaller " +
		"or the prompt fails with the cause. The error's wording does not decide which. This also holds for " +
		"summary requests and for huge tool results."},
	{"CONTEXT-5", "The context budget follows the model: after a fallback or a switch, requests are sized for the " +
		"new model's window."},
	{"CONTEXT-6", "A turn is compacted once for each time that its input crosses the runtime's own trigger. " +
		"Usage that was reported before a compaction does not cause another."},
	{"CONTEXT-7", "After a compaction in the middle of a turn, the work goes on unasked and no finished call runs " +
		"again. Where compacting does not help, the attempts are bounded."},
}

var valveRules = []Requirement{
	{"VALVE-1", "The valve's trigger is 65% of the window or the ceiling, whichever is less: 180,000 for windows " +
		"of 1,000,000 and 312,000, and 130,000 for 200,000."},
	{"VALVE-2", "The valve breaks a turn once, when the input that the provider reports crosses the trigger, and " +
		"arms a continuation on a rebuilt history. At a trigger of 45,000, readings of 35,000, 60,000 " +
		"and 90,000 break the turn only at the second."},
	{"VALVE-3", "The valve does nothing under its trigger. At a trigger of 180,000, readings of 35,000, 60,000 " +
		"and 90,000 break nothing and arm nothing."},
	{"VALVE-4", "A turn that starts over the valve's trigger breaks when it has grown by 20,000 tokens, as from " +
		"90,000 to 120,000. If its continuation starts no lower, as at 150,000, the continuation never " +
		"breaks."},
	{"VALVE-5", "`midturn_breaks` counts the valve's breaks over the whole session: two turns that each break " +
		"make 2."},
	{"VALVE-6", "`provider_compactions` counts each compaction block or item that the provider sends."},
	{"VALVE-7", "The error of a failed prompt carries `midturn_breaks` and `provider_compactions`, whether or " +
		"not a rebuild is pending."},
	{"VALVE-8", "The valve's edges are exact: a reading equal to the trigger breaks the turn, and so does growth " +
		"of 20,000 but not of 19,999. Cached tokens count once, and a response that reports usage twice " +
		"is one reading."},
	{"VALVE-9", "After the valve breaks a turn, a continuation runs unasked and finishes the task. A prompt gets " +
		"at most `max_continuations` of them, and the subject warns when it reaches that cap."},
	{"VALVE-10", "When a provider reports no usage, the subject warns that the valve has no reading."},
}

var replayRules = []Requirement{
	{"REPLAY-1", "Until history is compacted, a request starts with the transcript as the provider served it and " +
		"the tools returned it: the same roles, order, text, call ids, argument values and results."},
	{"REPLAY-2", "Signed or encrypted reasoning goes back unaltered and in its place to the vendor that issued " +
		"it, and to no other. After a change of model or a compaction it may be left out."},
	{"REPLAY-3", "Until history is compacted, the bytes of the system text, the tools and earlier messages do not " +
		"change, so that prompt caches hit. Cache markers may move."},
	{"REPLAY-4", "Call ids from one provider are made valid for the next, and stay distinct, paired and the same " +
		"from request to request."},
	{"REPLAY-5", "When cache markers are turned on, each request to Anthropic has one on its last message, and at " +
		"most four in all."},
	{"REPLAY-6", "The images of prompts and tool results reach the model as images, and stay in the history until " +
		"it is compacted: after a fallback, a switch or a resume too."},
}

var switchRules = []Requirement{
	{"SWITCH-1", "After a switch from model A to model B, the next prompt goes to B with the exact transcript. No " +
		"model listing is requested, and tools run under the session's agent id."},
	{"SWITCH-2", "Neither opening a session nor switching contacts a provider or runs a tool."},
	{"SWITCH-3", "A switch keeps the session and agent ids. State, run header and later reports give the new " +
		"model in full, with its reasoning; earlier reports keep the old."},
	{"SWITCH-4", "A switch of reasoning leaves every other provider option and session option as it was, on the " +
		"wire."},
	{"SWITCH-5", "A switch by model id alone makes the window unknown, and one by effort alone clears the " +
		"reasoning summary. Nothing else is lost, and both work before the first prompt."},
	{"SWITCH-6", "A switch to a model of another provider, however alike the name, is refused with a typed error " +
		"that names the model and both providers. Nothing changes and no provider is contacted."},
	{"SWITCH-7", "A switch takes effect whole or not at all, even when it cannot be saved, and is refused while a " +
		"prompt runs."},
}

var resumeRules = []Requirement{
	{"RESUME-1", "A session killed between prompts comes back with its exact transcript, model, window, reasoning " +
		"and counters."},
	{"RESUME-2", "A session killed during a stream or a tool comes back with a valid history, and does not " +
		"quietly run that tool again. One killed as it appends to a log loses at most the unfinished record."},
	{"RESUME-3", "A session killed after a break, before its continuation has an answer, comes back with that " +
		"continuation pending."},
}
