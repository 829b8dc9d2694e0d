package chaos

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// ClassOfResponse is the class of an error response that did not come from the catalogue.
func ClassOfResponse(status int, body string) protocol.ErrorClass {
	return ClassOfError(readError(status, body))
}

// readError finds what it can in any vendor's envelope. A body that is not JSON gives only its status.
func readError(status int, body string) wire.Error {
	var envelope struct {
		Error struct {
			Type, Status, Message string
			Code, Details         json.RawMessage
		}
	}
	_ = json.Unmarshal([]byte(body), &envelope) // A field of another type is left empty.
	e := envelope.Error
	return wire.Error{
		Status: status, Type: cmp.Or(e.Type, e.Status), Code: strings.Trim(string(e.Code), `"`),
		Message: e.Message, Details: string(e.Details),
	}
}

// ClassOfError classes a provider's error by its code and status. An error inside a stream has a
// status of 0 or 200. The message counts only where a vendor gives no other sign.
func ClassOfError(e wire.Error) protocol.ErrorClass {
	status := e.Status
	if status < http.StatusBadRequest {
		numeric, _ := strconv.Atoi(e.Code)
		status = cmp.Or(numeric, impliedStatus[e.Code], impliedStatus[e.Type])
	}
	codes := e.Type + " " + e.Code + " " + e.Details
	for _, sign := range errorSigns {
		byCode := sign.code != "" && strings.Contains(codes, sign.code)
		if byCode || sign.status == status && sign.start != "" && strings.HasPrefix(e.Message, sign.start) {
			return sign.class
		}
	}
	if class, found := statusClasses[status]; found {
		return class
	}
	if status >= http.StatusInternalServerError {
		return protocol.ClassServer
	}
	return protocol.ClassUnknown
}

// errorSigns are the errors that mean something other than their status does.
var errorSigns = []struct {
	class protocol.ErrorClass
	// code is part of a type, a code or the details.
	code string
	// start is how the message begins, where quoted input cannot be. It counts only with its status.
	status int
	start  string
}{
	{class: protocol.ClassOverflow, code: "context_length_exceeded"},
	{class: protocol.ClassOverflow, code: "request_too_large"},
	{class: protocol.ClassOverflow, status: 400, start: "prompt is too long"},
	{class: protocol.ClassOverflow, status: 400, start: "input length and `max_tokens` exceed"},
	{class: protocol.ClassOverflow, status: 400, start: "This model's maximum context length"},
	{class: protocol.ClassOverflow, status: 400, start: "The input token count"},
	{class: protocol.ClassOverflow, status: 400, start: "Request payload size exceeds"},
	{class: protocol.ClassOverflow, status: 429, start: "Request too large"},
	{class: protocol.ClassQuota, code: "insufficient_quota"},
	{class: protocol.ClassQuota, code: "spend_limit"},
	{class: protocol.ClassQuota, code: "usage_limit"},
	{class: protocol.ClassQuota, code: "credit_balance"},
	{class: protocol.ClassQuota, code: "PerDay"},
	{class: protocol.ClassQuota, status: 400, start: "Your credit balance is too low"},
	{class: protocol.ClassQuota, status: 400, start: "You have reached your specified"},
	{class: protocol.ClassAuth, code: "API_KEY_INVALID"},
	{class: protocol.ClassRefusal, code: "content_policy"},
	{class: protocol.ClassRefusal, code: "content_filter"},
	{class: protocol.ClassRefusal, code: "invalid_prompt"},
}

var statusClasses = map[int]protocol.ErrorClass{
	400: protocol.ClassInvalidRequest, 404: protocol.ClassInvalidRequest, 422: protocol.ClassInvalidRequest,
	401: protocol.ClassAuth, 403: protocol.ClassAuth, 402: protocol.ClassQuota, 413: protocol.ClassOverflow,
	408: protocol.ClassServer, 409: protocol.ClassServer, 429: protocol.ClassRateLimit,
	503: protocol.ClassOverloaded, 529: protocol.ClassOverloaded,
}

// impliedStatus is the status that an error inside a stream would have had before it.
var impliedStatus = map[string]int{
	invalidRequest: 400, invalidArgument: 400, "authentication_error": 401, "invalid_api_key": 401,
	"billing_error": 402, "permission_error": 403, "not_found_error": 404, "model_not_found": 404, "NOT_FOUND": 404,
	"rate_limit_error": 429, "rate_limit_exceeded": 429, "slow_down": 429, exhausted: 429,
	"api_error": 500, "server_error": 500, "INTERNAL": 500, "timeout_error": 504, "DEADLINE_EXCEEDED": 504,
	"overloaded_error": 529, "server_is_overloaded": 503, "service_unavailable_error": 503, "UNAVAILABLE": 503,
}
