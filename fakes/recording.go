package fakes

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

// RecordedFault is the name of every Landing that a Decoder makes.
const RecordedFault = "recorded"

// ErrNoDialect means that a recording's path is no model endpoint of any dialect.
var ErrNoDialect = errors.New("not a model endpoint")

// Recording is one exchange with a real provider, with both bodies uncompressed.
type Recording struct {
	// Method defaults to POST. URL may be a path alone, and may have a gateway's prefix.
	Method, URL string
	Header      http.Header
	Body        []byte
	// Status is zero if no response came.
	Status         int
	ResponseHeader http.Header
	Response       []byte
	// Received and Ended may be zero.
	Received, Ended time.Time
}

// Decoder turns recordings into the exchanges that a journal would hold. Give it the recordings
// of a conversation in order, since a request may refer to what an earlier response stored.
// It cannot check signatures, or items that it has not seen, and so takes them on trust.
type Decoder struct {
	provider dialect.Provider
	seq      int
}

// NewDecoder returns a decoder that has seen nothing.
func NewDecoder() *Decoder {
	return &Decoder{provider: dialect.Provider{Issuer: dialect.NewIssuer(), Trusting: true}}
}

// Decode reads one recording. Rejection is set if the fakes would refuse the request, whatever the
// provider did. Fault is set if the response is anything but a whole answer, with its class, its
// message and any wait that it asked for. The only errors are a bad URL and ErrNoDialect.
func (d *Decoder) Decode(rec Recording) (Exchange, error) {
	req, err := routeRecording(rec)
	if err != nil {
		return Exchange{}, err
	}
	d.seq++
	e := Exchange{Seq: d.seq, Request: req, Received: rec.Received, Ended: rec.Ended, Status: rec.Status}
	if refusal := decode(req, d.provider); refusal != nil {
		e.Rejection = &Rejection{Rule: Rule(refusal.Rule), Message: refusal.Error.Message, Error: refusal.Error}
	}
	reading := &dialect.Reading{Provider: d.provider, Request: req}
	start := bytes.TrimSpace(rec.Response)
	isJSON := bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("["))
	switch {
	case rec.Status == 0:
		e.Fault = recorded(dialect.ClassConnection, "no response came")
	case rec.Status >= http.StatusMultipleChoices:
		e.Frames, e.Fault = []Frame{{At: rec.Ended, Data: rec.Response}}, httpFailure(req, rec)
	case req.Listing:
	case req.Stream && !isJSON:
		e.readStream(rec, reading)
	default:
		e.readBody(rec, reading)
	}
	if e.Fault != nil {
		e.Fault.At = rec.Ended
	}
	return e, nil
}

// routeRecording tries each ending of the path, to get past the prefixes of gateways and compatible vendors.
func routeRecording(rec Recording) (*wire.Request, error) {
	address, err := url.Parse(rec.URL)
	if err != nil {
		return nil, err
	}
	r := &http.Request{Method: cmp.Or(strings.ToUpper(rec.Method), http.MethodPost), URL: address, Header: http.Header{}}
	override(r.Header, rec.Header)
	req := &wire.Request{Method: r.Method, URL: address.RequestURI(), Header: r.Header, Body: rec.Body}
	var anything Config
	for _, version := range []string{"", "/v1"} {
		for rest, more := strings.TrimPrefix(address.Path, "/"), true; more; _, rest, more = strings.Cut(rest, "/") {
			if anything.route(r, version+"/"+rest, req) {
				req.Key = codecOf(req).Key(r)
				return req, nil
			}
		}
	}
	return nil, fmt.Errorf("%s %s: %w", r.Method, address.Path, ErrNoDialect)
}

func (e *Exchange) readStream(rec Recording, reading *dialect.Reading) {
	codec := codecOf(e.Request)
	framer := codec.Framer(e.Request)
	// Recorders often trim the end of the last frame.
	whole := framer.Abandon(bytes.Clone(rec.Response))
	for at := 0; at < len(rec.Response); {
		event, size := framer.Next(whole[at:])
		if size == 0 {
			break
		}
		e.Frames = append(e.Frames, Frame{At: rec.Ended, Data: whole[at:min(at+size, len(rec.Response))]})
		if at += size; event.Kind == dialect.Comment {
			continue
		}
		// Data that is not JSON is absent to the codec, which may know it as an end marker.
		data, err := jsontree.Parse(event.Data)
		if failure := readFailure(e.Request, event, data, 0); failure != nil {
			e.Fault = failure
			break
		}
		codec.ReadEvent(reading, event, data)
		if e.Sent.Frames++; err != nil && !reading.End && at <= len(rec.Response) {
			e.Fault = recorded(dialect.ClassBrokenStream, "a frame was malformed")
		}
	}
	e.conclude(reading)
}

func (e *Exchange) readBody(rec Recording, reading *dialect.Reading) {
	e.Frames = []Frame{{At: rec.Ended, Data: rec.Response}}
	body, err := jsontree.Parse(rec.Response)
	if e.Fault = readFailure(e.Request, dialect.Event{}, body, 0); err == nil && e.Fault == nil {
		codecOf(e.Request).ReadBody(reading, body)
		e.Sent.Frames, reading.End = 1, true
	}
	e.conclude(reading)
}

// conclude records what was read, and how the response fell short if no error has said so.
func (e *Exchange) conclude(reading *dialect.Reading) {
	e.Reply, e.Sent.Whole = reading.Reply()
	var text strings.Builder
	answered := false
	for _, part := range e.Reply.Parts {
		if part.Kind == wire.Text {
			text.WriteString(part.Text)
		}
		answered = answered || part.Kind != wire.Reasoning && (part.Kind != wire.Text || strings.TrimSpace(part.Text) != "")
		e.Sent.Output = e.Sent.Output || part.Kind != wire.Compaction
	}
	e.PlannedFrames, e.Sent.Text, e.Sent.End = e.Sent.Frames, text.String(), reading.End
	e.Sent.Stop, e.Sent.Usage = reading.Stop != "", reading.Usage != nil && reading.Usage.Input > 0
	switch {
	case e.Fault != nil:
		e.Fault.Hole = reading.End && e.Fault.Class == string(dialect.ClassBrokenStream)
	case !reading.End:
		e.Fault = recorded(dialect.ClassBrokenStream, "the response ended before it was complete")
	case reading.Stop == wire.StopLength || reading.Stop == wire.StopOther:
		e.Fault = recorded(dialect.ClassLimit, "the reply stopped short")
	case reading.Stop == wire.StopRefusal:
		e.Fault = recorded(dialect.ClassRefusal, "the provider declined to answer")
	case e.Sent.Stop && !answered:
		e.Fault = recorded(dialect.ClassEmpty, "the answer was empty")
	}
}

func recorded(class dialect.Class, detail string) *Landing {
	return &Landing{Name: RecordedFault, Class: string(class), Detail: detail}
}

// readFailure reads an error in the request's own envelope or, as gateways pass them on, in
// another dialect's. status is zero after a 200.
func readFailure(req *wire.Request, event dialect.Event, data jsontree.Value, status int) *Landing {
	for _, element := range data.Items() {
		data = element
	}
	own := req.Dialect
	if req.Cloud == wire.AWS {
		own = wire.Bedrock
	}
	for _, d := range append([]wire.Dialect{own}, dialects...) {
		if failure, found := codecs[d].ReadError(event, data); found {
			failure.Status = cmp.Or(status, failure.Status)
			detail := "in-stream error "
			if status != 0 {
				detail = fmt.Sprintf("HTTP %d ", status)
			}
			l := recorded(codecs[d].Classify(req, failure), strings.TrimSpace(detail+cmp.Or(failure.Code, failure.Type)))
			l.Message, l.Wait, l.Error = failure.Message, failure.Wait, &failure
			return l
		}
	}
	return nil
}

// ReadError classes an HTTP error whose body is in any dialect's envelope, or in none.
func ReadError(status int, body []byte) Landing {
	return *httpFailure(&wire.Request{Dialect: dialects[0]}, Recording{Status: status, Response: body})
}

func httpFailure(req *wire.Request, rec Recording) *Landing {
	header := http.Header{}
	override(header, rec.ResponseHeader)
	body, _ := jsontree.Parse(rec.Response) // A proxy's page is an absent value.
	l := readFailure(req, dialect.Event{Kind: dialect.Failure, Header: header}, body, rec.Status)
	if l == nil {
		l = recorded(dialect.ClassOfStatus(rec.Status), fmt.Sprintf("HTTP %d", rec.Status))
		l.Message = http.StatusText(rec.Status)
	}
	l.Wait, l.UntilDate = cmp.Or(waitInHeader(header, rec.Ended), l.Wait), WaitIsDate(header)
	return l
}

// WaitIsDate reports whether a response asks for its wait with a date.
func WaitIsDate(header http.Header) bool {
	_, err := http.ParseTime(header.Get("Retry-After"))
	return err == nil
}

func waitInHeader(header http.Header, now time.Time) time.Duration {
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return time.Duration(ms * float64(time.Millisecond))
	}
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil && seconds > 0 {
		return time.Duration(seconds * float64(time.Second))
	}
	if now.IsZero() {
		now, _ = http.ParseTime(header.Get("Date"))
	}
	if until, err := http.ParseTime(header.Get("Retry-After")); err == nil && !now.IsZero() {
		return max(until.Sub(now), 0)
	}
	return 0
}
