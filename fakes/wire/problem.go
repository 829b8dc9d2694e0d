package wire

import "time"

// Problem is something that goes wrong, which each dialect puts in its own words.
type Problem string

// The problems that every dialect has. CommonProblems lists them.
const (
	BadKey         Problem = "bad key"
	BadJSON        Problem = "bad JSON"
	NoRoute        Problem = "no route"
	NoModel        Problem = "no model"
	BadParameter   Problem = "bad parameter"
	BadToolSchema  Problem = "bad tool schema"
	BodyTooLarge   Problem = "body too large"
	Overflow       Problem = "overflow"
	RateLimit      Problem = "rate limit"
	NoCredit       Problem = "no credit"
	InternalError  Problem = "internal error"
	Overloaded     Problem = "overloaded"
	Unclassifiable Problem = "unclassifiable"
)

// The problems that only some dialects have.
const (
	OverflowWithOutput     Problem = "overflow with the output limit"
	OverflowWithCompletion Problem = "overflow of the messages and the completion"
	OverflowConfigured     Problem = "overflow of the configured limit"
	OverflowUncounted      Problem = "overflow with no count"
	TooLargeForRate        Problem = "too large for the rate limit"
	LongString             Problem = "long string in the conversation"
	LongSetting            Problem = "long string in a setting"
	SlowDown               Problem = "slow down"
	SpendLimit             Problem = "spend limit"
	TierCap                Problem = "tier cap"
	Billing                Problem = "billing"
	ProjectLimit           Problem = "project limit"
	KeyLimit               Problem = "key limit"
	DailyQuota             Problem = "daily quota"
	Deadline               Problem = "deadline"
	Filtered               Problem = "filtered prompt"
)

// CommonProblems lists the problems that every dialect must have words for.
func CommonProblems() []Problem {
	return []Problem{
		BadKey, BadJSON, NoRoute, NoModel, BadParameter, BadToolSchema, BodyTooLarge, Overflow,
		RateLimit, NoCredit, InternalError, Overloaded, Unclassifiable,
	}
}

// Facts are what an error's words may quote.
type Facts struct {
	*Request
	// Limit is the limit that the request is over: in bytes for BodyTooLarge, and otherwise in tokens.
	Limit int
	// Wait, unless it is zero, is a wait to ask for in the error's body.
	Wait time.Duration
	// Cause is what is wrong with the JSON, or the path that has no route.
	Cause string
}
