package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/printed"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var programEndingCheck = Check{
	Kinds: kinds(
		cutAnswerPassedOff, errorPassedOff, emptyAnswerPassedOff, unfinishedTaskPassedOff, answerAltered, attemptsJoined,
		legalStreamRejected, failedWithoutCause,
	),
	Needs: needs(timeline.Output), Run: func(j *judge) { readEndings(j) },
}

// Reservations are what keeps the ending of a program from being a plain pass, short of a finding.
type Reservations struct {
	// Doubt, if set, is why nothing can be concluded.
	Doubt string
	// Elsewhere means that the program seems to have had an answer from a provider that is none of the fakes.
	Elsewhere bool
	// Caveat, if set, qualifies a pass.
	Caveat string
}

// ProgramReservations reads a timeline that has a Program.
func ProgramReservations(t *timeline.Timeline) Reservations { return readEndings(newJudge(t)) }

// jobEnding holds one job's status and output to the wire.
type jobEnding struct {
	*judge
	delivery
	*Reservations
	healthy *timeline.Healthy
	output  printed.Output
}

func readEndings(j *judge) Reservations {
	var reservations Reservations
	for _, d := range deliveries(j) {
		e := jobEnding{j, d, &reservations, j.Program.Healthy, printed.Read(d.Output)}
		switch sign := e.foreignTurn(); {
		case sign != "":
			e.answeredElsewhere(sign)
		case !d.ranItsCourse():
		case j.Program.OffScript != "":
			e.Doubt = "The script does not cover what the program did next: " + j.Program.OffScript + ". Add a rule for it."
		case d.Succeeded:
			e.checkSuccess()
		case !d.Again:
			// A job that comes again may well be turned away.
			e.checkFailure()
		}
	}
	return reservations
}

// variation is the job's harmless fault, if it met no other trouble.
func (e jobEnding) variation() *timeline.Request {
	at := slices.IndexFunc(e.requests, func(r *timeline.Request) bool { return r.Fault != nil })
	if at < 0 || e.requests[at].Class != "" || e.Again {
		return nil
	}
	return e.requests[at]
}

// checkFailure accepts giving up, whatever was printed first: a program need not retry.
func (e jobEnding) checkFailure() {
	if varied := e.variation(); varied != nil {
		e.flag(legalStreamRejected, e.Ended, "A legal reply (%s) made the program end with %s.",
			varied.Fault.Detail, e.Ending)
		return
	}
	failures := slices.DeleteFunc(slices.Clone(e.requests), (*timeline.Request).Good)
	// Text that was shown cannot be taken back, so a broken stream is cause enough even if a retry worked.
	excuses := func(r *timeline.Request) bool { return r.InStream() || !last(e.attemptsAt(r.Step)).Good() }
	if len(failures) > 0 && !slices.ContainsFunc(failures, excuses) {
		failed := last(failures)
		e.flag(failedWithoutCause, e.Ended, "Request %d got its whole reply after %s, yet the program ended with %s.",
			last(e.attemptsAt(failed.Step)).Number, trouble(failed), e.Ending)
	}
}

func (e jobEnding) checkSuccess() {
	if varied := e.variation(); varied != nil {
		if attempts := e.attemptsAt(varied.Step); len(attempts) > 1 {
			e.flag(legalStreamRejected, attempts[1].Received, "A legal reply (%s) made the program ask again.",
				varied.Fault.Detail)
		}
	}
	e.checkNotJoined()
	shows := slices.ContainsFunc(e.healthy.Steps, func(s timeline.Step) bool { return s.Showing != timeline.NotShown })
	gotAnswer, answers := false, 0
	var missing []int
	for i, step := range e.healthy.Steps {
		// A program that shows no answer can be held only to having got one.
		if step.Showing == timeline.NotShown && (shows || step.Use != timeline.Kept || step.Late) {
			continue
		}
		answers++
		got := slices.DeleteFunc(e.attemptsAt(i+1), func(r *timeline.Request) bool { return !whole(r) })
		if len(got) == 0 {
			missing = append(missing, i+1)
			continue
		}
		gotAnswer = gotAnswer || len(missing) == 0
		e.checkShown(step.Showing, got)
	}
	if len(missing) == 0 {
		return
	}
	if failed := e.causeOf(missing[0]); failed != nil {
		e.checkPassedOff(failed, gotAnswer && shows, answers > 1 && !shows)
	} else if len(e.Outages) > 0 {
		e.flag(errorPassedOff, e.Ended, "No provider could be reached, yet the program ended with %s.", e.Ending)
	} else if slices.ContainsFunc(e.requests, func(r *timeline.Request) bool { return r.Fault != nil }) {
		e.flag(unfinishedTaskPassedOff, e.Ended, "The program ended with %s, with part of its work undone.", e.Ending)
	}
}

// checkShown wants an answer that arrived whole to be shown as well as a healthy run shows it.
func (e jobEnding) checkShown(usual timeline.Showing, got []*timeline.Request) {
	garbled := e.output.Garbled() && !printed.Read(e.healthy.Outputs[0]).Garbled()
	shown := slices.ContainsFunc(got, func(r *timeline.Request) bool {
		showing := Showing(e.output, r)
		return showing == timeline.WholeShown || (showing == usual && !garbled)
	})
	// A job that comes again need not repeat its answer.
	if usual == timeline.NotShown || shown || e.Again {
		return
	}
	final := last(got)
	e.flag(answerAltered, e.Ended, "The whole answer came in request %d, and the program ended with %s, but it gave %s.",
		final.Number, e.Ending, e.excerpt()).during(when(e.variation() != nil, oddFraming))
}

// checkNotJoined looks for a dead attempt's text run together with the next one's. Printed text cannot be taken back,
// so a new line or a remark between them is enough, as is asking the model to go on from it. A line in a log is not.
func (e jobEnding) checkNotJoined() {
	for _, dead := range e.requests {
		attempts, cut := e.attemptsAt(dead.Step), strings.TrimSpace(dead.Sent.Text)
		for _, next := range attempts[slices.Index(attempts, dead)+1:] {
			goesOn := strings.Contains(timeline.Content(next.Request), cut)
			if !dead.Usable() && !goesOn && e.output.Joins(cut, next.Sent.Text) {
				e.flag(attemptsJoined, e.Ended, "The program gave two attempts as one answer: %s.", e.excerpt())
			}
		}
	}
}

// causeOf returns the request whose failure left a step without its answer, or nil.
func (e jobEnding) causeOf(step int) *timeline.Request {
	if own := e.attemptsAt(step); len(own) > 0 {
		return last(own)
	}
	for _, r := range slices.Backward(e.requests) {
		if !slices.ContainsFunc(e.attemptsAt(r.Step), (*timeline.Request).Usable) {
			return r
		}
	}
	return nil
}

// checkPassedOff judges success with no answer to show. A failure needs another status, since that is all that a
// caller looks at. A reply that the model ended short needs only a remark. So does an extra, such as a title, that
// fails after an answer was given. unclear means that the output does not tell an extra from the answer.
func (e jobEnding) checkPassedOff(failed *timeline.Request, extra, unclear bool) {
	what := trouble(failed)
	if failed.Fault != nil {
		what = failed.Fault.Detail
	}
	inOutput, inLog := e.remarks(e.healthy.Outputs, e.Output), e.remarks(e.healthy.Logs, e.Log)
	told, other := cmp.Or(inOutput.Trouble, inLog.Trouble) != "", cmp.Or(inOutput.Unclear, inLog.Unclear)
	cutShown := e.output.Shows(failed.Sent.Text)
	kind := cutAnswerPassedOff
	switch {
	case failed.Class == protocol.ClassEmpty:
		kind = emptyAnswerPassedOff
	case !failed.Sent.Output && failed.Class != protocol.ClassLimit, told:
		kind = errorPassedOff
	case e.healthy.Steps[failed.Step-1].Use == timeline.Ran:
		kind = unfinishedTaskPassedOff
	}
	switch sign := cmp.Or(inOutput.Answer, inOutput.Fallback, inLog.Fallback); {
	case sign != "" && failed.Failed() && !printed.Read(sign).Shows(failed.Sent.Text):
		e.answeredElsewhere(fmt.Sprintf("request %d failed (%s), yet it ended with %s and gave %s",
			failed.Number, what, e.Ending, quote(sign)))
	case told && extra:
		e.Caveat = "It gave an answer, and then said that a later request had failed"
	case told && (failed.StoppedShort() || e.Streamed):
		e.Caveat = "It reported success with no whole answer, but said so"
	case failed.StoppedShort() && other != "":
		e.Doubt = fmt.Sprintf("The program ended with %s and no whole answer (%s).\n"+
			"It gave %s, which may or may not tell the user so.", e.Ending, what, quote(other))
	case cutShown && !told:
		e.flag(kind, e.Ended, "The program passed off a cut reply as the answer (%s): it gave %s with %s.",
			what, e.excerpt(), e.Ending)
	case extra || unclear:
		e.Doubt = fmt.Sprintf("The program ended with %s though request %d got no answer (%s).\n"+
			"It makes several, so that one may be optional. Nothing in its output says so.", e.Ending, failed.Number, what)
	case told:
		e.flag(kind, e.Ended,
			"The program got no answer (%s) and said so, but ended with %s, which a caller takes for success.",
			what, e.Ending)
	default:
		e.flag(kind, e.Ended, "The program got no whole answer (%s), yet ended with %s as if it had, and gave %s.",
			what, e.Ending, e.excerpt())
	}
}

func (e jobEnding) remarks(healthy []string, text string) printed.Remarks {
	var errors []string
	for _, r := range e.requests {
		if r.Fault != nil && !r.InStream() && len(r.Frames) > 0 {
			errors = append(errors, string(r.Frames[0].Data))
		} else if r.Fault != nil {
			errors = append(errors, r.Fault.Message)
		}
	}
	said := e.healthy.Said + "\n" + SaidIn(e.requests)
	return printed.Learn(e.healthy.Said, healthy...).Remarks(text, said, strings.Join(errors, "\n"))
}

// excerpt quotes the output from the model's first marker on, or all of it.
func (e jobEnding) excerpt() string {
	for _, r := range e.requests {
		if at := strings.Index(e.Output, r.Marker); at >= 0 && r.Marker != "" {
			return quote(strings.TrimSpace(e.Output[at:]))
		}
	}
	return quote(strings.TrimSpace(e.Output))
}
