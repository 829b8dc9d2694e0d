package chaos

import (
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// ClassOfResponse is the class of an error response that did not come from the catalogue.
func ClassOfResponse(status int, body string) protocol.ErrorClass {
	return protocol.ErrorClass(fakes.ReadError(status, []byte(body)).Class)
}
