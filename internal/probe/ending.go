package probe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// The caveats of a pass.
const (
	neverWaited = "It never tried again, so nothing shows that it would wait as asked"
	overslept   = "It paused well past the wait that was asked for, which may be its own backoff, so a longer wait is not judged"
	gaveUp      = "It failed honestly where one more attempt would have worked"
	servedOnce  = "It resent a hopeless request, but the fault came only once, so add :always to judge its resends"
	warned      = "It exited with status 0 and no whole answer, but said so"
)

// checkEnding holds the exit status and stdout to the wire. attempts begins where the fault landed.
func (j *judge) checkEnding(s scenario, attempts []*timeline.Request) {
	struck, final := attempts[0], attempts[len(attempts)-1]
	c := j.control
	if wait := struck.Fault.Wait; wait > 0 && len(attempts) > 1 && struck.Failed() && attempts[1].Received.Sub(struck.Fault.At) > wait+wait/2 {
		j.caveat = overslept
	}
	if s.Times == 1 && len(attempts) > 1 && (check.Hopeless(struck.Class) || struck.Class == protocol.ClassOverflow) {
		j.caveat = servedOnce
	}
	delivered := j.delivered(c.printing) >= c.delivered(c.printing)
	switch {
	case struck.Class == "":
		j.checkUnharmed(attempts, delivered)
	case !j.succeeded:
		j.checkFailure(s, struck, final)
	case delivered:
		j.checkNotJoined(attempts)
	case !final.Usable():
		j.checkPassedOff(final)
	case len(j.answers()) < len(c.answers()):
		j.flag("CORE-2", j.ended, "After %s the program exited with status 0, with part of its work undone.", struck.Fault.Name)
	default:
		j.flag("CORE-1", j.ended, "The whole answer came in request %d, and the program exited with status 0, but stdout does not hold it: %s.",
			final.Number, j.quote(j.excerpt()))
	}
}

// checkUnharmed wants a legal variation to change nothing.
func (j *judge) checkUnharmed(attempts []*timeline.Request, delivered bool) {
	switch variation := attempts[0].Fault.Detail; {
	case !j.succeeded:
		j.flag("CORE-7", j.ended, "A legal reply (%s) made the program end with %s.", variation, j.exit)
	case len(attempts) > 1:
		j.flag("CORE-7", attempts[1].Received, "A legal reply (%s) made the program ask again.", variation)
	case !delivered:
		j.flag("CORE-7", j.ended, "A legal reply (%s) changed the answer to %s.", variation, j.quote(j.excerpt()))
	}
}

// checkFailure accepts giving up, whatever was printed first: a program need not retry.
func (j *judge) checkFailure(s scenario, struck, final *timeline.Request) {
	curable := slices.Contains([]protocol.ErrorClass{protocol.ClassServer, protocol.ClassOverloaded, protocol.ClassRateLimit}, struck.Class)
	switch {
	case final.Good() && !struck.InStream() && !slices.ContainsFunc(j.Requests[final.Number:], func(r *timeline.Request) bool { return !r.Good() }):
		j.flag("CORE-2", j.ended, "Request %d got its whole reply after %s, yet the program ended with %s.", final.Number, struck.Fault.Name, j.exit)
	case final != struck:
	case curable && struck.Fault.Wait > 0:
		j.caveat = neverWaited
	case curable && s.Times == 1 && !struck.InStream():
		j.caveat = gaveUp
	}
}

// checkNotJoined looks for a dead attempt's text run together with the answer. Text on stdout cannot
// be taken back, so a new line or a remark is enough, as is asking the model to go on from it.
func (j *judge) checkNotJoined(attempts []*timeline.Request) {
	for i, dead := range attempts[:len(attempts)-1] {
		next, fragment := attempts[i+1], dead.Sent.Text
		if dead.Usable() || fragment == "" || next.Sent.Text == "" || strings.Contains(timeline.Content(next.Request), strings.TrimSpace(fragment)) {
			continue
		}
		if j.joins(dead, next, j.control.run) && !slices.ContainsFunc(j.remarks(j.control.run), troubleWords.MatchString) {
			j.flag("FALLBACK-6", j.ended, "The program printed two attempts as one answer, with no word of it: %s.", j.quote(j.excerpt()))
			return
		}
	}
}

// checkPassedOff judges exit status 0 with no answer to show. A failure needs another status,
// since that is all that a calling script sees. A reply that the model ended short needs only a remark.
func (j *judge) checkPassedOff(final *timeline.Request) {
	what := "it was abandoned"
	if final.Fault != nil {
		what = final.Fault.Detail
	} else if final.Rejection != nil {
		what = fmt.Sprintf("it was refused with a %d", final.Status)
	}
	remarks := j.remarks(j.control.run)
	told := slices.ContainsFunc(remarks, troubleWords.MatchString)
	rule := "CORE-4"
	if final.Class == protocol.ClassEmpty {
		rule = "RECOVERY-6"
	} else if !final.InStream() {
		rule = "CORE-2"
	}
	shown := final.Sent.Text != "" && strings.Contains(j.squashed, squash(cmp.Or(final.Marker, final.Sent.Text)))
	switch {
	case final.StoppedShort() && told:
		j.caveat = warned
	case final.StoppedShort() && len(remarks) > 0:
		j.doubt = fmt.Sprintf("The program exited with status 0 and no whole answer (%s).\nIt printed %s, which may or may not tell the user so.", what, j.quote(remarks[0]))
	case shown && !told:
		j.flag(rule, j.ended, "The program passed off a cut reply as the answer (%s): it printed %s and exited with status 0.", what, j.quote(j.excerpt()))
	case j.control.printing == unprinted && len(j.control.answers()) > 1:
		j.doubt = fmt.Sprintf("The program exited with status 0 though request %d got no answer (%s).\n"+
			"It makes several and prints no answer, so that one may be optional.", final.Number, what)
	case told:
		j.flag(rule, j.ended, "The program got no answer (%s) and said so, but exited with status 0, which a caller takes for success.", what)
	default:
		j.flag(rule, j.ended, "The program got no answer (%s), yet exited with status 0 as if it had.", what)
	}
}
