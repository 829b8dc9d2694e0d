// Package reports holds the result of a run, and reads and renders it.
package reports

import (
	"time"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Format is the version of report.json that this release writes.
const Format = 1

// Report is the whole result of one run: the content of report.json.
type Report struct {
	Format int `json:"format"`
	// Command is certify, drill, probe, explore or check.
	Command    string    `json:"command"`
	Suite      Suite     `json:"suite"`
	Subject    Subject   `json:"subject"`
	Seed       uint64    `json:"seed"`
	Started    time.Time `json:"started"`
	DurationMS int64     `json:"duration_ms"`
	// TimeoutScale is the factor on the harness's time limits.
	TimeoutScale float64 `json:"timeout_scale,omitempty"`
	// FailOn is the least severity that fails the gate. If it is absent, any finding does.
	FailOn Severity `json:"fail_on,omitempty"`
	// Filtered means that only some of a profile's cases were selected.
	Filtered bool `json:"filtered,omitempty"`
	// Baselined means that a baseline was applied.
	Baselined bool `json:"baselined,omitempty"`
	// Incomplete means that the run stopped before its last case.
	Incomplete bool   `json:"incomplete,omitempty"`
	Shard      *Shard `json:"shard,omitempty"`
	// Notes are for the reader: what was armed, covered or not judged.
	Notes []string `json:"notes,omitempty"`
	// Problems fail the gate apart from any case, as a stale baseline entry does.
	Problems []string  `json:"problems,omitempty"`
	Profiles []Profile `json:"profiles"`
	// Findings are the causes of the failures, worst first. They are worked out from the cases.
	Findings []Cause `json:"findings"`
	Cases    []Case  `json:"cases"`
}

// Suite identifies the cases and the harness that ran them.
type Suite struct {
	Version string `json:"version"`
	Digest  string `json:"digest"`
}

// Subject is the runtime under test, as it declared itself.
type Subject struct {
	protocol.Declaration
	// Command is empty for the reference runtime.
	Command []string `json:"command,omitempty"`
}

// Shard is one part of a run that was spread over several.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Selection is a digest of the ids selected before sharding.
	Selection string `json:"selection"`
	// Run is the id of the run of CI. If there is none, Files is a digest of the files on the subject's command line.
	Run   string `json:"run,omitempty"`
	Files string `json:"files,omitempty"`
	// Unmet are problems about cases that were asked for and did not run here. They stand if every shard has them.
	Unmet []string `json:"unmet,omitempty"`
	// Demands are the grades that --require asked for, which only the merge can judge.
	Demands []string `json:"demands,omitempty"`
}

// Profile sums up the cases of one profile.
type Profile struct {
	Name      string `json:"name"`
	Certified bool   `json:"certified"`
	// Safe means that all its cases were judged, and that none has a critical finding.
	Safe bool `json:"safe,omitempty"`
	// Dialects are those on which its cases ran.
	Dialects []string `json:"dialects"`
	// Extensions are the capabilities beyond the profile's base whose cases ran.
	Extensions []protocol.Capability `json:"extensions,omitempty"`
	// Undeclared are the capabilities that some of its cases need and the subject lacks.
	Undeclared []protocol.Capability `json:"undeclared,omitempty"`
	// Glue are the capabilities that its cases used and that the adapter provides, not the library.
	Glue []protocol.Capability `json:"glue,omitempty"`
	// Reason says why it is not certified.
	Reason string `json:"reason,omitempty"`
}

// Verdict is the judgement of one case.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Unsupported  Verdict = "unsupported"
	Inconclusive Verdict = "inconclusive"
	Error        Verdict = "error"
	KnownFailing Verdict = "known_failing"
)

// Case is one scenario on one dialect.
type Case struct {
	ID      string `json:"id"`
	Profile string `json:"profile"`
	Dialect string `json:"dialect"`
	// Requirements are those that the case sets out to check.
	Requirements []string `json:"requirements"`
	// Needs are all the capabilities that the case needs, whether the subject has them or not.
	Needs   []protocol.Capability `json:"needs,omitempty"`
	Verdict Verdict               `json:"verdict"`
	// Excused is the verdict that a baseline turned into known_failing.
	Excused Verdict `json:"excused,omitempty"`
	// Message is the first finding's harm, or why there is no judgement.
	Message string `json:"message"`
	Title   string `json:"title,omitempty"`
	// Scenario is its text, a step a line, and Source and Line are where that is written.
	Scenario []string `json:"scenario,omitempty"`
	Source   string   `json:"source,omitempty"`
	Line     int      `json:"line,omitempty"`
	// Custom marks a case from outside the built-in features. It never counts toward a certificate.
	Custom bool `json:"custom,omitempty"`
	// Exempt marks an unsupported case that does not apply to the subject's dialects or
	// declared policy. It does not stand in the way of a certificate.
	Exempt     bool      `json:"exempt,omitempty"`
	DurationMS int64     `json:"duration_ms"`
	Repeats    *Repeats  `json:"repeats,omitempty"`
	Findings   []Finding `json:"findings,omitempty"`
	// NotJudged are the kinds that could not be looked for, because their evidence was not observed.
	NotJudged []string  `json:"not_judged,omitempty"`
	Timeline  []Entry   `json:"timeline,omitempty"`
	Readings  []Reading `json:"readings,omitempty"`
	Stderr    string    `json:"stderr,omitempty"`
	// SharedStderr was logged by a process that ran other cases at the same time, so it may be theirs.
	SharedStderr string `json:"shared_stderr,omitempty"`
	// Rerun is the command that runs this case again, as arguments.
	Rerun []string `json:"rerun,omitempty"`
	// Traffic is kept for cases that did not pass.
	Traffic []Traffic `json:"traffic,omitempty"`
}

// Repeats counts the runs of a case that was run more than once.
type Repeats struct {
	Runs   int `json:"runs"`
	Failed int `json:"failed"`
}

// Severity says how much harm a kind of finding does.
type Severity = spec.Severity

// The severities, worst first. Unrated is for findings of reports that were written before there
// were severities. Any of them may be critical, so a gate treats them all as that.
const (
	Critical          = spec.Critical
	Unrated  Severity = "unrated"
	Major             = spec.Major
	Minor             = spec.Minor
)

// Unclassified is the kind of a finding from a report that was written before there were kinds.
const Unclassified = "unclassified"

// Finding is one thing that went wrong in one case.
type Finding struct {
	// Kind is the stable id of the defect, such as tool-ran-twice.
	Kind     string   `json:"kind,omitempty"`
	Severity Severity `json:"severity,omitempty"`
	// Title states the defect in general, and Harm says what it did in this case.
	Title       string `json:"title,omitempty"`
	Requirement string `json:"requirement"`
	Harm        string `json:"harm"`
	Diff        string `json:"diff,omitempty"`
	// FollowsFrom is the kind of the finding that caused this one. Such a consequence is not counted as a defect.
	FollowsFrom string `json:"follows_from,omitempty"`
	// Known means that a baseline lists this kind for this case.
	Known bool `json:"known,omitempty"`
	// Entry is the entry of the case's timeline at which it happened, counting from 1.
	Entry int `json:"entry,omitempty"`
}

// Cause is one kind of defect, with the cases that show it.
type Cause struct {
	Kind     string   `json:"kind"`
	Severity Severity `json:"severity"`
	// Requirement is the one that it breaks in most of its cases.
	Requirement string `json:"requirement"`
	Title       string `json:"title"`
	// Cases are the ids of its cases, known failures included.
	Cases []string `json:"cases"`
}

// Lane is the party that an entry belongs to.
type Lane string

// The lanes. Entries in LaneProvider and LaneFault name their provider in Actor.
const (
	LaneUser     Lane = "user"
	LaneSubject  Lane = "subject"
	LaneProvider Lane = "provider"
	LaneTool     Lane = "tool"
	LaneFault    Lane = "fault"
)

// Entry is one line of a timeline.
type Entry struct {
	AtMS  int64  `json:"at_ms"`
	Lane  Lane   `json:"lane"`
	Actor string `json:"actor,omitempty"`
	Text  string `json:"text"`
	// Request is the number of the request that it tells of, if it tells of one.
	Request int `json:"request,omitempty"`
	// Skipped counts the entries that were left out just before this one.
	Skipped int `json:"skipped,omitempty"`
	// Here marks where the first finding's harm happened.
	Here bool `json:"here,omitempty"`
}

// Reading is the input size of one request, against the budget of its model.
type Reading struct {
	// Request is its number in the timeline. Only the main conversation has readings, so numbers may be missing.
	Request int `json:"request,omitempty"`
	// Summary means that it asked for a summary of the history.
	Summary bool `json:"summary,omitempty"`
	// Sent is the real size of the request, and Reported the size that the provider gave in its reply, if any.
	Sent     int `json:"sent,omitempty"`
	Reported int `json:"reported,omitempty"`
	// Tokens is the larger of the sent and the reported size.
	Tokens  int `json:"tokens"`
	Trigger int `json:"trigger"`
	Window  int `json:"window"`
	// Break means that the history was rebuilt after it.
	Break bool `json:"break,omitempty"`
}

// Traffic is one raw request and its response.
type Traffic struct {
	// Number is that of the request in the timeline.
	Number   int    `json:"number,omitempty"`
	Provider string `json:"provider"`
	// Request is the request line, headers and body.
	Request string   `json:"request"`
	Status  int      `json:"status"`
	Frames  []string `json:"frames"`
	// Refused means that the provider refused the request as invalid. The response says why.
	Refused bool `json:"refused,omitempty"`
	// Fault describes the fault that was put into the response, after FramesBeforeFault of its frames.
	Fault             string `json:"fault,omitempty"`
	FramesBeforeFault int    `json:"frames_before_fault,omitempty"`
}
