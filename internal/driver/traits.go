package driver

import (
	"time"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
)

// Traits say how a kind of subject differs from an adapter, whose traits are the zero value.
type Traits struct {
	// Unobserved is the evidence that the driver cannot give. Checks that need it are reported as not judged.
	// For example, a subject that brings its own system text gives no timeline.Frame.
	Unobserved []timeline.Evidence
	// OnePrompt means that the subject keeps no history from one prompt to the next, so no follow-up is sent.
	OnePrompt bool
	// Gateway means that the driver is a plain client, and the subject stands between it and the providers. The cases that
	// would test only that client are exempt.
	Gateway bool
	// AnyModel makes the fakes serve models that the session did not name, such as a small one for titles.
	AnyModel bool
	// AnyClient makes every fake speak every dialect, and take any key and any model. A case then needs no dialect.
	AnyClient bool
	Limits    Limits

	// AddressCall, if set, changes a call of a hosted tool to the name under which the request offers that tool.
	AddressCall func(request *wire.Request, call *wire.Part)
	// Aside, if set, recognises a request that is no part of the work, such as one for a title. It returns the
	// request's thread and reply, or timeline.MainThread for any other request. No fault lands on an aside.
	Aside func(request *wire.Request) (timeline.Thread, wire.Reply)
}

// Limits replace the rig's own limits, for subjects that cannot be told how long to wait. Zero keeps the rig's.
type Limits struct {
	// Silence is the longest that a prompt may go with no request and no tool call.
	Silence time.Duration
	// Prompt is the longest that a prompt may take, not counting its stalls.
	Prompt time.Duration
	// Stall is the longest that the subject may keep a stalled response open.
	Stall time.Duration
	// ShowText is how long a fake waits for a text event before it breaks a stream. Setting it makes the fakes wait
	// for a subject that does not declare streaming too.
	ShowText time.Duration
	// Requests is the most that one prompt may make.
	Requests int
}
