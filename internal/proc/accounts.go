package proc

import (
	"regexp"
	"strings"
)

// anyWord matches a name in which one of the words stands between underscores, perhaps numbered.
func anyWord(words string) *regexp.Regexp {
	return regexp.MustCompile(`(^|_)(` + strings.Join(strings.Fields(words), "|") + `)\d*(_|$)`)
}

var (
	// Nearly every variable of a cloud's SDK picks an account or a way to sign in, so all go but the harmless.
	cloudName = regexp.MustCompile(`^(AWS|AMAZON|BOTO|AZURE|AZD|MSI|IMDS|GOOGLE|GCLOUD|CLOUDSDK|GCP|GCE)_|` +
		`^ARM_(CLIENT|TENANT|SUBSCRIPTION|ACCESS|OIDC|USE)_|^IDENTITY_(ENDPOINT|HEADER|SERVER_THUMBPRINT)$`)
	harmless = regexp.MustCompile(`_(REGION|LOCATION|MODEL|MODEL_ID|API_VERSION|DEPLOYMENT|DEPLOYMENT_NAME|` +
		`MAX_ATTEMPTS|RETRY_MODE|LOG_LEVEL)$`)

	awsLogin = regexp.MustCompile(`^AWS_.*(PROFILE|KEY|FILE|ROLE|CREDENTIALS|METADATA)`)

	// A vendor's variable goes if it is also about access. Its model and its limits stay.
	vendorName = anyWord(`ANTHROPIC CLAUDE OPENAI OAI GPT CHATGPT CODEX AZURE AOAI FOUNDRY GOOGLE GCP GEMINI GENAI VERTEX
		VERTEXAI AWS BEDROCK AI LLM MODEL PROVIDER FALLBACK OPENROUTER LITELLM PORTKEY HELICONE MISTRAL COHERE CO GROQ XAI
		GROK DEEPSEEK TOGETHER TOGETHERAI FIREWORKS PERPLEXITY CEREBRAS MOONSHOT DASHSCOPE HF HUGGINGFACE HUGGINGFACEHUB
		HUGGING_FACE OLLAMA DATABRICKS WATSONX REPLICATE CLOUDFLARE COPILOT`)
	// The USE_ switches send an SDK to a cloud endpoint whatever its base URL.
	accessName = anyWord(`KEYS? TOKEN SECRETS? CREDENTIALS? CREDS PASSWORD PAT AUTH OAUTH HEADERS? PROFILE ACCOUNT ROLE
		URLS? URI BASE BASEURL ENDPOINTS? HOST RESOURCE USE_(VERTEX|VERTEXAI|BEDROCK|FOUNDRY)`)
	// tokenCount is a limit such as LLM_TOKEN_LIMIT, whose tokens are no secret.
	tokenCount = regexp.MustCompile(`^\d{1,9}$`)

	// No list holds every vendor, so any API key goes. CI's identity tokens buy a cloud account,
	// and GitHub's own token opens its hosted models.
	keyName = anyWord(`API_?KEYS? API_TOKENS? OIDC ID_TOKEN CI_JOB_JWT (GITHUB|GH)_TOKEN`)

	// Some clients send even loopback traffic to a proxy, whatever NO_PROXY says.
	proxyName = anyWord(`PROXY`)

	// Under any name, a value may be a provider's key or address, or a settings text that holds one.
	keyValue = regexp.MustCompile(`(^|[^\w/.-])(sk-[\w-]{20,}|AIza[\w-]{30,}|(AKIA|ASIA)[A-Z0-9]{16}|ABSK[\w+/]{40,}|` +
		`(gsk_|hf_|xai-|pplx-|csk-)[A-Za-z0-9]{30,}|ya29\.[\w-]{20,})|"type":\s*"(service_account|authorized_user)"`)
	providerHost = regexp.MustCompile(`(?i)//[\w.:@-]*(api\.(openai|anthropic|groq|deepseek|cohere)\.com|` +
		`api\.(mistral|x|together|fireworks|perplexity|cerebras)\.(ai|xyz)|openrouter\.ai|` +
		`(generativelanguage|aiplatform)\.googleapis\.com|(openai|ai|cognitiveservices)\.azure\.com|` +
		`bedrock[\w.-]*\.amazonaws\.com)`)
)

// opensAccount reports whether a variable may lead a subject to a real provider or cloud account.
func opensAccount(name, value string) bool {
	switch name = strings.ToUpper(name); {
	case keyName.MatchString(name), keyValue.MatchString(value), providerHost.MatchString(value):
		return true
	case cloudName.MatchString(name):
		return !harmless.MatchString(name)
	case proxyName.MatchString(name) && (strings.HasSuffix(name, "_PROXY") || strings.Contains(value, "://")):
		return true
	case strings.Contains(name, "TOKEN") && tokenCount.MatchString(value):
		return false
	}
	return vendorName.MatchString(name) && accessName.MatchString(name)
}

// loginFolders name where a tool keeps its login. Each gets an empty folder, since unset it would
// mean the usual one in the user's home.
var loginFolders = []string{
	"CLOUDSDK_CONFIG", "AZURE_CONFIG_DIR", "AZD_CONFIG_DIR",
	"ANTHROPIC_CONFIG_DIR", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME",
}

// loginFiles name an SDK's credential file. Each gets the path of a file that does not exist.
// Google's SDKs then give up, and try neither their default file nor the metadata service.
var loginFiles = []string{
	"AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "BOTO_CONFIG", "GOOGLE_APPLICATION_CREDENTIALS",
	"HF_TOKEN_PATH", "DATABRICKS_CONFIG_FILE",
}

// metadataSwitches stop an SDK from asking a cloud machine's metadata service for that machine's account.
var metadataSwitches = []struct{ name, off string }{
	{"AWS_EC2_METADATA_DISABLED", "true"},
	{"NO_GCE_CHECK", "true"},              // Google, in Python and Java
	{"METADATA_SERVER_DETECTION", "none"}, // Google, in Node
	// Azure's default chain then tries only its variables, which are withheld.
	{"AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential"},
}
