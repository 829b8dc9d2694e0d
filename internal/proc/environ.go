package proc

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	vendorName = regexp.MustCompile(`(^|_)(ANTHROPIC|CLAUDE|OPENAI|CODEX|AZURE|GOOGLE|GEMINI|VERTEX|VERTEXAI|AWS|BEDROCK|` +
		`AI_GATEWAY|OPENROUTER|LITELLM|MISTRAL|COHERE|CO|GROQ|XAI|DEEPSEEK|TOGETHER|TOGETHERAI|FIREWORKS|PERPLEXITY|` +
		`CEREBRAS|MOONSHOT|DASHSCOPE|HF|HUGGINGFACE|OLLAMA|LLM)_`)
	// The USE_ switches send an SDK to a cloud endpoint whatever its base URL.
	secretOrAddress = regexp.MustCompile(`_(API_?KEYS?|KEY|KEY_ID|TOKEN|TOKEN_BEDROCK|SECRET|CREDENTIALS|HEADERS|URL|BASE|ENDPOINT|HOST|` +
		`USE_(VERTEX|VERTEXAI|BEDROCK|FOUNDRY))$`)
)

// Environ returns the user's environment less real providers' keys and addresses and the
// harness's fault settings, with loopback exempt from any proxy.
func Environ() []string {
	var kept, unproxied []string
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		switch name = strings.ToUpper(name); {
		case name == "NO_PROXY":
			unproxied = append(unproxied, strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })...)
		case strings.HasPrefix(name, "TURNDRILL_FAULT"):
		case vendorName.MatchString(name) && secretOrAddress.MatchString(name):
		default:
			kept = append(kept, entry)
		}
	}
	hosts := withLoopback(unproxied)
	// Clients differ on which spelling they read.
	return append(kept, "NO_PROXY="+hosts, "no_proxy="+hosts)
}

func withLoopback(hosts []string) string {
	if slices.Contains(hosts, "*") {
		return "*" // many clients know the wildcard only when it stands alone
	}
	hosts = append(hosts, "127.0.0.1", "localhost", "::1")
	slices.Sort(hosts)
	return strings.Join(slices.Compact(hosts), ",")
}
