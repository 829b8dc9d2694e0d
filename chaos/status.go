package chaos

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// statusPrefix begins the name of a fault with a chosen status, as in http_503.
const statusPrefix = "http_"

// lookupStatus makes the fault for a name such as http_503. Its body is the dialect's usual envelope.
func lookupStatus(name string) (Fault, error) {
	status, err := strconv.Atoi(strings.TrimPrefix(name, statusPrefix))
	if err != nil || status < 400 || status > 599 || name != statusPrefix+strconv.Itoa(status) {
		return Fault{}, fmt.Errorf("the fault %.60q needs a status from 400 to 599, as in http_503", name)
	}
	message := strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
	return Fault{
		Name: name, Summary: "An error with this status.", Status: status, Class: ClassOfResponse(status, ""),
		inject: func(d *fakes.Delivery, p placed) {
			if l, ok := p.beginStatus(d); ok {
				d.Fail(l, wire.Error{Status: status, Type: "error", Message: message})
			}
		},
	}, nil
}

// WithBody returns a fault with a chosen status, such as http_503, that sends this body as it is.
func (f Fault) WithBody(body string) (Fault, error) {
	if f.Status == 0 {
		return Fault{}, fmt.Errorf("%s has its own body; to choose one, name a status, as in http_503", f.Name)
	}
	contentType := http.DetectContentType([]byte(body))
	if json.Valid([]byte(body)) {
		contentType = "application/json"
	}
	f.Class = ClassOfResponse(f.Status, body)
	f.inject = func(d *fakes.Delivery, p placed) {
		if l, ok := p.beginStatus(d); ok {
			l.Message = fakes.ReadError(f.Status, []byte(body)).Message
			d.Substitute(l, f.Status, contentType, []byte(body))
		}
	}
	return f, nil
}

// beginStatus asks for the fault's wait, if it has one. It reports false if the client has gone.
func (p placed) beginStatus(d *fakes.Delivery) (fakes.Landing, bool) {
	l := p.landing(fmt.Sprint("HTTP ", p.Status))
	if !d.Advance(fakes.AtHeaders) {
		return l, false
	}
	if p.Wait > 0 {
		var header http.Header
		header, l.Wait = inSeconds(time.Now(), p.Wait)
		d.Header().Set("Retry-After", header.Get("Retry-After"))
	}
	return l, true
}
