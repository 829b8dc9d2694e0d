package bedrock

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	validation = "ValidationException"
	throttling = "ThrottlingException"
	typeHeader = "X-Amzn-Errortype"
	// fromModel begins an error that Bedrock passes on from the model's own service.
	fromModel = "The model returned the following errors: "
)

var errorWords = dialect.Errors{
	wire.BadKey: dialect.Fixed(403, "UnrecognizedClientException", "",
		"The security token included in the request is invalid."),
	wire.BadJSON: func(f wire.Facts) wire.Error {
		return wire.Error{Status: 400, Type: "SerializationException", Message: "The body is not valid JSON: " + f.Cause}
	},
	wire.NoRoute: func(f wire.Facts) wire.Error {
		message := "Unknown operation: " + f.Method + " " + f.Cause
		return wire.Error{Status: 404, Type: "UnknownOperationException", Message: message}
	},
	wire.NoModel:      dialect.Fixed(400, validation, "", "The provided model identifier is invalid."),
	wire.BadParameter: dialect.Fixed(400, validation, "", fromModel+"metadata.trace: Extra inputs are not permitted"),
	wire.BadToolSchema: dialect.Fixed(400, validation, "",
		"The value at toolConfig.tools.0.toolSpec.inputSchema.json.type must be one of the following: object."),
	wire.LongSetting: dialect.Fixed(400, validation, "", "1 validation error detected: Value at 'requestMetadata' "+
		"failed to satisfy constraint: Member is too long, and must have length less than or equal to 256"),

	wire.BodyTooLarge: dialect.Fixed(413, "RequestEntityTooLargeException", "", "Request exceeds the maximum size"),
	wire.Overflow: func(f wire.Facts) wire.Error {
		if isClaude(f.Model) {
			return invalid(fromModel+"prompt is too long: %d tokens > %d maximum", f.Tokens, f.Limit)
		}
		return invalid(fromModel + "Input Tokens Exceeded: Number of input tokens exceeds maximum length. " +
			"Please update the input to try again.")
	},
	wire.OverflowUncounted: dialect.Fixed(400, validation, "", "Input is too long for requested model."),

	wire.RateLimit: dialect.Fixed(429, throttling, "", "Too many requests, please wait before trying again."),
	wire.TierCap:   dialect.Fixed(429, throttling, "", "Too many tokens per day, please wait before trying again."),
	wire.NoCredit: dialect.Fixed(403, "AccessDeniedException", "",
		"Model access is denied due to INVALID_PAYMENT_INSTRUMENT:A valid payment instrument must be provided."),

	wire.InternalError: dialect.Fixed(500, "InternalServerException", "",
		"The system encountered an unexpected error during processing. Try your request again."),
	wire.Overloaded: dialect.Fixed(503, "ServiceUnavailableException", "",
		"Bedrock is unable to process your request."),
	wire.Unclassifiable: dialect.Fixed(418, "CalibrationException", "", dialect.OddMessage),
}

// Errors implements dialect.Codec.
func (Codec) Errors() dialect.Errors { return errorWords }

func invalid(format string, args ...any) wire.Error {
	return wire.Error{Status: http.StatusBadRequest, Type: validation, Message: fmt.Sprintf(format, args...)}
}

func refuse(rule dialect.Rule, format string, args ...any) *dialect.Refusal {
	return &dialect.Refusal{Rule: rule, Error: invalid(format, args...)}
}

// PassedOn is a refusal by the model's own service, as Bedrock gives it. It is nil if refusal is.
func PassedOn(refusal *dialect.Refusal) *dialect.Refusal {
	if refusal == nil {
		return nil
	}
	return refuse(refusal.Rule, fromModel+"%s", refusal.Error.Message)
}

// Stamp implements dialect.Codec. An error's type is in a header, and not in its body.
func (Codec) Stamp(header http.Header, requestID string, failure *wire.Error) {
	header["X-Amzn-Requestid"] = []string{requestID}
	if failure != nil {
		header.Set(typeHeader, failure.Type+":http://internal.amazon.com/coral/com.amazon.bedrock/")
	}
}

// ErrorBody implements dialect.Codec.
func (Codec) ErrorBody(e wire.Error, _ string) []byte {
	return new(dialect.Buffer).Raw(`{"message":`).Str(e.Message).Raw(`}`).Bytes
}

// ErrorEvent implements dialect.Codec. Inside a stream, a type begins in lower case.
func (c Codec) ErrorEvent(e wire.Error, _ *dialect.Plan, _ int) dialect.Event {
	name := cmp.Or(e.Type, "modelStreamErrorException")
	return dialect.Event{Name: strings.ToLower(name[:1]) + name[1:], Data: c.ErrorBody(e, ""), Kind: dialect.Failure}
}

// ReadError implements dialect.Codec.
func (Codec) ReadError(event dialect.Event, data jsontree.Value) (wire.Error, bool) {
	name, _, _ := strings.Cut(cmp.Or(event.Header.Get(typeHeader), event.Name), ":")
	e := wire.Error{Message: cmp.Or(data.Get("message").Str(), data.Get("Message").Str())}
	if name != "" {
		e.Type = strings.ToUpper(name[:1]) + name[1:]
	}
	return e, event.Kind == dialect.Failure && e.Message != ""
}

var (
	// statuses stand in for the status that an error inside a stream does not have.
	statuses = map[string]int{
		validation: 400, "UnrecognizedClientException": 403, "AccessDeniedException": 403,
		"ModelTimeoutException": 408, "RequestEntityTooLargeException": 413, throttling: 429,
		"InternalServerException": 500, "ModelStreamErrorException": 500, "ServiceUnavailableException": 503,
	}
	overflowWords = regexp.MustCompile(`prompt is too long|exceed context limit|Input (is too long|Tokens Exceeded)`)
	quotaWords    = regexp.MustCompile(`^Too many tokens per day|INVALID_PAYMENT_INSTRUMENT`)
)

// Classify implements dialect.Codec.
func (Codec) Classify(_ *wire.Request, e wire.Error) dialect.Class {
	class := dialect.ClassOfStatus(cmp.Or(e.Status, statuses[e.Type]))
	switch {
	case e.Type == "ServiceQuotaExceededException", quotaWords.MatchString(e.Message):
		return dialect.ClassQuota
	case e.Type == "ModelErrorException":
		return dialect.ClassServer
	case class == dialect.ClassInvalidRequest && overflowWords.MatchString(e.Message):
		return dialect.ClassOverflow
	}
	return class
}
