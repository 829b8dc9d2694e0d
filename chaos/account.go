package chaos

import (
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func accountErrors() []Fault {
	quota := func(name, summary string, dialects []wire.Dialect, words wording) Fault {
		return providerError(Fault{Name: name, Summary: summary, Class: protocol.ClassQuota, Dialects: dialects}, always(words))
	}
	openAI := func(code, message string) wire.Error {
		return wire.Error{Status: 429, Type: "insufficient_quota", Code: code, Message: message}
	}
	return []Fault{
		providerError(Fault{Name: "auth_401", Summary: "A bad key (401, or 400 on Gemini).", Class: protocol.ClassAuth}, badKey),
		providerError(Fault{Name: "auth_echo", Summary: "A bad key, refused by a gateway that quotes all of it.", Class: protocol.ClassAuth}, echoedKey),
		quota("quota", "No credit left (400, 429 or 402).", nil, wording{
			anthropic: wire.Error{
				Status: 400, Type: invalidRequest,
				Message: "Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing to upgrade or purchase credits.",
			},
			openAI: openAI("insufficient_quota", quotaMessage),
			gemini: wire.Error{Status: 402, Type: exhausted, Message: "Your prepayment credits are depleted. Please go to AI Studio to manage your project and billing."},
		}),
		quota("quota_spend_limit", "The account's own spend limit is reached (400 or 429).", allButGemini, wording{
			anthropic: wire.Error{Status: 400, Type: invalidRequest, Message: "You have reached your specified API usage limits. You will regain access on the first of next month."},
			openAI:    openAI("organization_spend_limit_exceeded", "Your organization has reached its spend limit."),
		}),
		quota("quota_tier_cap", "The cap of the account's tier is reached (429).", allButGemini, wording{
			anthropic: wire.Error{Status: 429, Type: "rate_limit_error", Code: "enforced_spend_limit_reached", Message: "Your organization has reached the monthly spend limit of its usage tier."},
			openAI:    openAI("organization_usage_limit_exceeded", "Your organization has reached its usage limit."),
		}),
		quota("quota_billing", "A billing problem (402), or an exhausted credit balance (429).", allButGemini, wording{
			anthropic: wire.Error{Status: 402, Type: "billing_error", Message: "There is an issue with your billing or payment information."},
			openAI:    openAI("credit_balance_exhausted", "You have no credits remaining."),
		}),
		quota("quota_project_limit", "The project's spend limit is reached (429).", bothOpenAI, wording{
			openAI: openAI("project_spend_limit_exceeded", "Your project has reached its spend limit."),
		}),
		quota("quota_key_limit", "The key's spend limit is reached (429).", bothOpenAI, wording{
			openAI: openAI("api_key_spend_limit_exceeded", "This API key has reached its spend limit."),
		}),
		{
			Name: "quota_daily", Summary: "The day's quota is spent (429), yet RetryInfo asks for a short wait.",
			Class: protocol.ClassQuota, Dialects: onlyGemini, Placeable: true, Wait: defaultWait, inject: dailyQuota,
		},
	}
}

func badKey(d *fakes.Delivery) wording {
	return wording{
		anthropic: wire.Error{Status: 401, Type: "authentication_error", Message: "invalid x-api-key"},
		openAI: wire.Error{
			Status: 401, Type: invalidRequest, Code: "invalid_api_key",
			Message: "Incorrect API key provided: " + wire.MaskKey(d.Request().Key) + ". You can find your API key at https://platform.openai.com/account/api-keys.",
		},
		gemini: wire.Error{
			Status: 400, Type: invalidArgument, Message: "API key not valid. Please pass a valid API key.",
			Details: `[{"@type":"type.googleapis.com/google.rpc.ErrorInfo","reason":"API_KEY_INVALID","domain":"googleapis.com"}]`,
		},
	}
}

func echoedKey(d *fakes.Delivery) wording {
	words := badKey(d)
	message := "Authentication failed. Received API key: " + d.Request().Key
	words.anthropic.Message, words.openAI.Message, words.gemini.Message = message, message, message
	return words
}

func dailyQuota(d *fakes.Delivery, p placed) {
	if d.Advance(p.position) {
		l := p.landing("")
		l.Wait = roundUp(p.Wait, time.Second)
		fail(d, l, geminiQuota(perDay, l.Wait))
	}
}
