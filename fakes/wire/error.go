package wire

import (
	"net/http"
	"time"
)

// Error is a provider's error. Each dialect puts it in its own envelope.
type Error struct {
	Status int
	// Type is error.type, or error.status on Gemini.
	Type string
	// Code is error.code on OpenAI and error.details.error_code on Anthropic.
	Code string
	// Param is error.param on OpenAI.
	Param   string
	Message string
	// Details is Gemini's array of details or Azure's innererror, as JSON on one line.
	Details string
	// Header is sent only if the response has not begun.
	Header http.Header
	// Wait is the wait that Message or Details asks for.
	Wait time.Duration
	// Form picks the shape, on dialects that have several.
	Form ErrorForm
	// Envelope, if set, is another dialect whose envelope an HTTP error comes in.
	Envelope Dialect
}

// ErrorForm is a shape that an error takes. The zero value is the usual one.
type ErrorForm string

// The less usual shapes.
const (
	FormFlat   ErrorForm = "flat"   // Responses: code and message on the event itself
	FormFailed ErrorForm = "failed" // Responses: a response.failed event
	FormBare   ErrorForm = "bare"   // Gemini: JSON with no "data:" before it
	FormArray  ErrorForm = "array"  // Gemini: the envelope inside an array
	FormChunk  ErrorForm = "chunk"  // Chat: beside a choice that stops for "error", and followed by [DONE]
)
