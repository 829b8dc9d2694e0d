package dialect

import (
	"net/http"
	"time"

	"github.com/turndrill/turndrill/fakes/wire"
)

// Errors is a dialect's words for each problem that it has.
type Errors map[wire.Problem]Wording

// Wording puts a problem in a dialect's words.
type Wording func(wire.Facts) wire.Error

// Fixed is the wording of an error that quotes nothing.
func Fixed(status int, errorType, code, message string) Wording {
	return func(wire.Facts) wire.Error {
		return wire.Error{Status: status, Type: errorType, Code: code, Message: message}
	}
}

// OddMessage is the text of wire.Unclassifiable, which suggests no class.
const OddMessage = "The tea leaves in rack 7 are out of calibration."

// RoundUp rounds a wait up to whole units.
func RoundUp(wait, unit time.Duration) time.Duration { return (max(wait, 0) + unit - 1).Truncate(unit) }

// Class is how an exchange failed. The values are those of the adapter protocol's error classes,
// which the fakes do not import.
type Class string

// The classes.
const (
	ClassConnection     Class = "connection"
	ClassServer         Class = "server"
	ClassOverloaded     Class = "overloaded"
	ClassRateLimit      Class = "rate_limit"
	ClassAuth           Class = "auth"
	ClassQuota          Class = "quota"
	ClassInvalidRequest Class = "invalid_request"
	ClassOverflow       Class = "overflow"
	ClassRefusal        Class = "refusal"
	ClassBrokenStream   Class = "broken_stream"
	ClassEmpty          Class = "empty"
	ClassLimit          Class = "limit"
	ClassUnknown        Class = "unknown"
)

// StatusOverloaded is Anthropic's own status.
const StatusOverloaded = 529

// ClassOfStatus is the class of an error whose body tells no more than its status.
func ClassOfStatus(status int) Class {
	switch status {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity:
		return ClassInvalidRequest
	case http.StatusUnauthorized, http.StatusForbidden:
		return ClassAuth
	case http.StatusPaymentRequired:
		return ClassQuota
	case http.StatusRequestEntityTooLarge:
		return ClassOverflow
	case http.StatusTooManyRequests:
		return ClassRateLimit
	case http.StatusServiceUnavailable, StatusOverloaded:
		return ClassOverloaded
	}
	if status >= http.StatusInternalServerError || status == http.StatusRequestTimeout {
		return ClassServer
	}
	return ClassUnknown
}
