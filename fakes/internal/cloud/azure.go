package cloud

import (
	"cmp"
	"maps"
	"net/http"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

type azure struct{ dialect.Codec }

var azureWords = dialect.Errors{
	wire.BadKey: dialect.Fixed(401, "", "401", "Access denied due to invalid subscription key or wrong API endpoint. "+
		"Make sure to provide a valid key for an active subscription and use a correct regional API endpoint "+
		"for your resource."),
	wire.NoModel: dialect.Fixed(404, "", "DeploymentNotFound", "The API deployment for this resource does not exist. "+
		"If you created the deployment within the last 5 minutes, please wait a moment and try again."),
	wire.RateLimit: func(f wire.Facts) wire.Error {
		e := wire.Error{
			Status: 429, Code: "RateLimitReached",
			Message: "Your requests to " + f.Model + " for " + f.Model + " in westeurope have exceeded rate limit.",
		}
		if f.Wait > 0 {
			e.Wait, e.Message = f.Wait, e.Message+" Please try again in "+f.Wait.String()+"."
		}
		return e
	},
	wire.Filtered: func(wire.Facts) wire.Error {
		return wire.Error{
			Status: 400, Code: "content_filter", Param: "prompt",
			Message: "The response was filtered due to the prompt triggering Azure OpenAI's content management policy. " +
				"Please modify your prompt and retry.",
			Details: `{"code":"ResponsibleAIPolicyViolation",` +
				`"content_filter_result":{"jailbreak":{"filtered":true,"detected":true}}}`,
		}
	},
}

func (a azure) Key(r *http.Request) string { return cmp.Or(r.Header.Get("Api-Key"), a.Codec.Key(r)) }

func (a azure) Errors() dialect.Errors { return overlaid(a.Codec.Errors(), azureWords) }

func overlaid(vendor, cloud dialect.Errors) dialect.Errors {
	all := maps.Clone(vendor)
	maps.Copy(all, cloud)
	return all
}
