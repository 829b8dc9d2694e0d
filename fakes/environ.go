package fakes

import (
	"slices"

	"github.com/turndrill/turndrill/fakes/wire"
)

// Environ gives, as NAME=VALUE, the variables that point the vendors' and the clouds' SDKs at the server with a key.
func (s *Server) Environ(key string) []string {
	var urls, keys []string
	for _, d := range dialects {
		traits := d.Traits()
		urls = append(urls, traits.URLVariable+"="+s.BaseURL(d))
		for _, name := range traits.KeyVariables {
			keys = append(keys, name+"="+key)
		}
	}
	// Dialects of one vendor are neighbours, and share their variables.
	return slices.Compact(slices.Concat(urls, keys, cloudEnviron(s.BaseURL(wire.Bedrock), key)))
}

// cloudEnviron leaves each cloud's SDK no reason to look for a login or a metadata service. It does
// not choose a cloud: that is the program's own setting.
func cloudEnviron(root, key string) []string {
	return []string{
		"AWS_SECRET_ACCESS_KEY=turndrill-dummy",
		"AWS_REGION=us-east-1",
		"AWS_DEFAULT_REGION=us-east-1",
		"AWS_EC2_METADATA_DISABLED=true",
		"ANTHROPIC_BEDROCK_BASE_URL=" + root,

		"AZURE_OPENAI_ENDPOINT=" + root,
		"AZURE_OPENAI_API_KEY=" + key,
		"AZURE_TOKEN_CREDENTIALS=EnvironmentCredential",
		"OPENAI_API_VERSION=2025-04-01-preview",
		// With both OpenAI's and Azure's variables set, the Python SDK's default client refuses to guess.
		"OPENAI_API_TYPE=openai",

		"GOOGLE_VERTEX_BASE_URL=" + root,
		"ANTHROPIC_VERTEX_BASE_URL=" + root + "/v1",
		"ANTHROPIC_VERTEX_PROJECT_ID=turndrill",
		"CLOUD_ML_REGION=us-east5",
		// Google's SDKs give up on a file that does not exist, and then try nothing else.
		"GOOGLE_APPLICATION_CREDENTIALS=withheld-by-turndrill",
	}
}
