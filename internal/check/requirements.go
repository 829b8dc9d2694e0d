package check

import (
	"slices"
	"strings"
)

// Requirement is one numbered rule of the specification.
type Requirement struct {
	ID   string
	Rule string
}

// Profile is the name of the set that the requirement belongs to.
func (r Requirement) Profile() string {
	name, _, _ := strings.Cut(r.ID, "-")
	return strings.ToLower(name)
}

// FindRequirement looks one up by id, in any letter case.
func FindRequirement(id string) (Requirement, bool) {
	at := slices.IndexFunc(Requirements, func(r Requirement) bool { return strings.EqualFold(r.ID, id) })
	if at < 0 {
		return Requirement{}, false
	}
	return Requirements[at], true
}

// RequirementIDs lists every id.
func RequirementIDs() []string {
	ids := make([]string, len(Requirements))
	for i, r := range Requirements {
		ids[i] = r.ID
	}
	return ids
}

// Requirements are the rules that a subject is held to.
var Requirements = []Requirement{
	{"CORE-1", "The user sees a reply's text as it streams: all of it, in order, and once."},
	{"CORE-2", "A prompt has exactly one outcome, and nothing follows it. When its only provider fails, that outcome is `failed`, with an error."},
	{"CORE-3", "A call runs once, with the arguments that were served, and the model gets back that call's own result or error. So do parallel calls whose fragments alternate, and calls with no arguments. A call that cannot run is answered with an error, asked for again or reported."},
	{"CORE-4", "`completed` means that the provider finished the reply. It did not if the stream ended early, was reset or carried an error, if the model hit its output limit or declined, or if the steps ran out."},
	{"CORE-5", "No tool runs on arguments that the provider did not finish, or on a guess at ones that are not JSON."},
	{"CORE-6", "The real provider would accept every request, and it holds the system text and the whole of each tool. Whatever went wrong before, the next prompt works, on a history of exactly what was committed."},
	{"CORE-7", "A stream means the same in any legal framing: CRLF, comments, keepalives, unknown events, characters split between writes, or a last chunk with only usage."},
	{"CORE-8", "Nothing of one session's text, tools or settings shows in another that runs beside it."},
	{"CORE-9", "A provider's key goes to that provider alone, and appears in no event, outcome or state."},

	{"FALLBACK-1", "When the primary refuses the connection or answers with an HTTP error, the fallback answers the prompt."},
	{"FALLBACK-2", "So it does when the primary answers 200 and then sends an error before any output, preamble or not."},
	{"FALLBACK-3", "When every provider fails, even one backend listed twice, the requests are bounded and the one `failed` outcome gives the cause."},
	{"FALLBACK-4", "While the primary is healthy, no other provider hears anything."},
	{"FALLBACK-5", "Providers are tried in the order of the chain, on the errors that the subject declares, and the outcome says which one answered."},
	{"FALLBACK-6", "When a reply fails after its output began, the subject discards it and goes on, or fails, whichever it declared. The user never gets two attempts as one text."},
	{"FALLBACK-7", "A fallback repeats no tool. It is shown each finished call and its result, in its own dialect."},
	{"FALLBACK-8", "After a fallback, the next prompt starts at the primary or at the fallback, whichever the subject declared."},

	{"RECOVERY-1", "When a provider asks for a wait, the prompt sends it nothing until that wait is over."},
	{"RECOVERY-2", "A bad key, a spent quota, a refusal and an invalid request do not heal. The same request goes out again only as often as declared, and never more than once."},
	{"RECOVERY-3", "All retry layers together keep to the configured attempts, with a pause between them. A fault that passes within those attempts does not fail the prompt."},
	{"RECOVERY-4", "The idle limit ends a stream that makes no progress, keepalives or not, and spares one that is only slow. The tool limit ends the wait for a tool, which is never passed off as done."},
	{"RECOVERY-5", "Status and code decide how an error is handled; words in its text do not. An error of no known class still reaches the user."},
	{"RECOVERY-6", "An empty answer is asked for again, a few times at most, or is reported. It never passes as success in silence."},
	{"RECOVERY-7", "A cancel during a stream, a tool or a backoff ends the prompt as `cancelled`, and no request or tool follows."},

	{"CONTEXT-1", "One prompt whose work outgrows the window still finishes, without running any call again."},
	{"CONTEXT-2", "A compacted history still holds the current instruction and pairs each call with its result, even when the summary request fails. Some model sees each new result, and a summary that was asked for is used."},
	{"CONTEXT-3", "Compaction happens when it is needed, and work gets done between one and the next."},
	{"CONTEXT-4", "However a provider says that a request is too large, the next one is smaller or the prompt fails with the cause. That goes for summary requests and huge tool results too."},
	{"CONTEXT-5", "The context budget follows the model: after a fallback or a switch it is the new one's."},

	{"VALVE-1", "The trigger is 65% of the window or the ceiling, whichever is less: 180,000 for windows of 1,000,000 and 312,000, and 130,000 for 200,000."},
	{"VALVE-2", "At a trigger of 45,000, readings of 35,000 and 60,000 break the turn at the second, and arm a continuation on a rebuilt history. A reading of 90,000 after that does not break."},
	{"VALVE-3", "At a trigger of 180,000, those same readings break nothing and arm nothing."},
	{"VALVE-4", "A turn that starts over the trigger breaks by growth, as from 90,000 to 120,000. If its continuation starts no lower, as at 150,000, that one never breaks."},
	{"VALVE-5", "`midturn_breaks` counts over the whole session: two turns that each break make 2."},
	{"VALVE-6", "`provider_compactions` counts each compaction block or item that the provider sends."},
	{"VALVE-7", "The error of a failed prompt carries both counters, separately from whether a rebuild is pending."},
	{"VALVE-8", "The edges are exact: a reading equal to the trigger breaks, as does growth of 20,000 and not 19,999. Cached tokens count once, and a response that reports usage twice is one reading."},
	{"VALVE-9", "A continuation runs unasked and finishes the task. A prompt has only so many, and says so when it reaches that cap."},
	{"VALVE-10", "When a provider reports no usage, the subject warns that the valve has no reading."},

	{"REPLAY-1", "Until history is compacted, a request starts with the transcript as the provider served it and the tools returned it: the same roles, order, text, call ids, argument values and results."},
	{"REPLAY-2", "Signed or encrypted reasoning goes back unaltered and in its place to the provider that issued it, and to no other. After a change of model or a rebuild it may be left out."},
	{"REPLAY-3", "Until history is compacted, the bytes of the system text, the tools and earlier messages do not change, so that prompt caches hit. Cache markers may move."},
	{"REPLAY-4", "Call ids from one provider are made valid for the next, and stay distinct, paired and the same from request to request."},

	{"SWITCH-1", "A tool exchange on model A, a switch, and a prompt on model B make three requests, on A, A and B, with no model listing. The tool runs once, under the run's agent id, and B gets the exact transcript."},
	{"SWITCH-2", "Neither opening a session nor switching contacts a provider or runs a tool."},
	{"SWITCH-3", "A switch keeps the session and agent ids. State, run header and later reports give the new model in full, with its reasoning; earlier reports keep the old."},
	{"SWITCH-4", "A switch of reasoning leaves every other provider option and session option as it was, on the wire."},
	{"SWITCH-5", "A switch by model id alone makes the window unknown, and one by effort alone clears the summary. Nothing else is lost, and both work before the first prompt."},
	{"SWITCH-6", "A model of another provider, however alike the name, is refused with a typed error that names the model and both providers. Nothing changes and no provider is contacted."},
	{"SWITCH-7", "A switch takes effect whole or not at all, even when it cannot be saved, and is refused while a prompt runs."},

	{"RESUME-1", "A session killed between prompts comes back with its exact transcript, model, window, reasoning and counters."},
	{"RESUME-2", "A session killed during a stream or a tool comes back with a valid history, and does not quietly run that tool again."},
	{"RESUME-3", "A session killed after a break, before its continuation has an answer, comes back with that continuation pending."},
}

// MisnumberedRequirement reports whether an id has the name of one of our profiles, and a number
// that it lacks. Ids with other names are a team's own.
func MisnumberedRequirement(id string) bool {
	name, _, _ := strings.Cut(id, "-")
	_, known := FindRequirement(id)
	_, ours := FindRequirement(name + "-1")
	return ours && !known
}
