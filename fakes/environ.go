package fakes

import "github.com/turndrill/turndrill/fakes/wire"

// Environ gives, as NAME=VALUE, the variables that point the vendors' SDKs at the server with a key.
func (s *Server) Environ(key string) []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + s.BaseURL(wire.Anthropic),
		"OPENAI_BASE_URL=" + s.BaseURL(wire.OpenAIChat),
		"GOOGLE_GEMINI_BASE_URL=" + s.BaseURL(wire.Gemini),
		"ANTHROPIC_API_KEY=" + key, "OPENAI_API_KEY=" + key, "GOOGLE_API_KEY=" + key, "GEMINI_API_KEY=" + key,
	}
}
