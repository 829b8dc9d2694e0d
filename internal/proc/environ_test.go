//go:build unix

package proc

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// childSees returns the environment that a child process really gets.
func childSees(t *testing.T, keep []string, settings ...string) map[string]string {
	t.Helper()
	e, err := NewEnvironment(keep)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	cmd := exec.Command("env")
	cmd.Env = e.With(settings...)
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]string{}
	for line := range strings.Lines(string(out)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		seen[name] = value
	}
	return seen
}

func TestAccountsAreWithheldByName(t *testing.T) {
	withheld := strings.Fields(`ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL OPENAI_API_KEY OPENAI_API_BASE
		openai_api_key OPENAI_API_KEY_2 OPENAI_KEY2 OPENAI2_KEY ANTHROPIC_API_KEY_FALLBACK OPENAI_BASE_URL_BACKUP
		BACKUP_OPENAI_KEY_EU FALLBACK_BASE_URL NEWVENDOR_API_KEY CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_USE_BEDROCK
		AWS_ACCESS_KEY_ID AWS_PROFILE AWS_WEB_IDENTITY_TOKEN_FILE AWS_ROLE_ARN AWS_CONTAINER_CREDENTIALS_FULL_URI
		AWS_BEARER_TOKEN_BEDROCK AWS_ENDPOINT_URL_BEDROCK_RUNTIME AWS_SHARED_CREDENTIALS_FILE AWS_EC2_METADATA_DISABLED
		GOOGLE_API_KEY GOOGLE_APPLICATION_CREDENTIALS GOOGLE_GENAI_USE_VERTEXAI GOOGLE_CLOUD_PROJECT GCE_METADATA_HOST
		CLOUDSDK_AUTH_ACCESS_TOKEN CLOUDSDK_CONFIG AZURE_OPENAI_ENDPOINT AZURE_CLIENT_ID AZURE_FEDERATED_TOKEN_FILE
		IDENTITY_ENDPOINT MSI_SECRET ARM_CLIENT_SECRET ACTIONS_ID_TOKEN_REQUEST_TOKEN VERCEL_OIDC_TOKEN GITHUB_TOKEN
		CODEX_HOME HTTP_PROXY https_proxy ALL_PROXY OPENAI_PROXY GLOBAL_AGENT_HTTP_PROXY
		TURNDRILL_FAULT TURNDRILL_FAULT_WINDOW`)
	inherited := strings.Fields(`NODE_OPTIONS ANTHROPIC_LOG ANTHROPIC_MODEL OPENAI_MAX_TOKENS DATABASE_URL DISCO_KEY
		SECRET_KEY AWS_REGION AZURE_OPENAI_API_VERSION GOPROXY HF_HOME GITHUB_WORKSPACE`)
	for _, name := range append(withheld, inherited...) {
		t.Setenv(name, "theirs")
	}
	seen := childSees(t, nil)
	for _, name := range withheld {
		if seen[name] == "theirs" {
			t.Errorf("the child got %s", name)
		}
	}
	for _, name := range inherited {
		if seen[name] != "theirs" {
			t.Errorf("the child lacks %s", name)
		}
	}
}

func TestAccountsAreWithheldByValue(t *testing.T) {
	filler := strings.Repeat("a1", 20)
	for value, want := range map[string]bool{
		"sk-ant-api03-" + filler:                     true,
		`{"backup":{"key":"AIza` + filler + `"}}`:    true,
		`{"type": "service_account"}`:                true,
		"https://team.openai.azure.com/openai":       true,
		"https://api.openai.com/v1":                  true,
		"/opt/task-" + filler + ":/opt/sk-" + filler: false,
		"postgres://localhost/shop":                  false,
	} {
		if got := opensAccount("SECOND_CHOICE", value); got != want {
			t.Errorf("%q withheld: %v", value, got)
		}
	}
	if opensAccount("LLM_TOKEN_LIMIT", "4096") {
		t.Error("a count of tokens was taken for a secret")
	}
}

func TestDefaultLoginsAreOutOfReach(t *testing.T) {
	seen := childSees(t, nil)
	for _, name := range []string{"AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "GOOGLE_APPLICATION_CREDENTIALS"} {
		if _, err := os.Stat(seen[name]); seen[name] == "" || err == nil {
			t.Errorf("%s is %q, which leaves the SDK a file to read", name, seen[name])
		}
	}
	for _, name := range []string{"CLOUDSDK_CONFIG", "AZURE_CONFIG_DIR", "CODEX_HOME", "CLAUDE_CONFIG_DIR"} {
		if files, err := os.ReadDir(seen[name]); err != nil || len(files) > 0 {
			t.Errorf("%s is no empty folder: %v, %v", name, files, err)
		}
	}
	for name, want := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true", "METADATA_SERVER_DETECTION": "none",
		"AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential", "HOME": os.Getenv("HOME"),
	} {
		if seen[name] != want {
			t.Errorf("%s is %q, want %q", name, seen[name], want)
		}
	}
}

func TestKeptVariablesAreAsTheUserHasThem(t *testing.T) {
	t.Setenv("AWS_PROFILE", "staging")
	t.Setenv("OPENAI_API_KEY", "theirs")
	t.Setenv("HTTPS_PROXY", "theirs")
	t.Setenv("NO_PROXY", "a.test, localhost")
	t.Setenv("no_proxy", "b.test")
	t.Setenv("AWS_CONFIG_FILE", "")
	os.Unsetenv("AWS_CONFIG_FILE")
	keep := []string{"AWS_PROFILE", "OPENAI_API_KEY", "HTTPS_PROXY", "AWS_CONFIG_FILE"}
	seen := childSees(t, keep, "OPENAI_API_KEY=dummy", "GEMINI_API_KEY=dummy")
	const hosts = "127.0.0.1,::1,a.test,b.test,localhost"
	for name, want := range map[string]string{
		"AWS_PROFILE": "staging", "OPENAI_API_KEY": "theirs", "GEMINI_API_KEY": "dummy", "AWS_CONFIG_FILE": "",
		"HTTPS_PROXY": "theirs", "NO_PROXY": hosts, "no_proxy": hosts,
	} {
		if seen[name] != want {
			t.Errorf("%s is %q, want %q", name, seen[name], want)
		}
	}
	if _, err := NewEnvironment([]string{"KEY=secret"}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("a setting in place of a name gave %v", err)
	}
}

func TestHintNamesWhatWasWithheldAndCloseLeavesNothing(t *testing.T) {
	t.Setenv("OPENAI_API_KEY_2", "theirs")
	e, err := NewEnvironment(nil)
	if err != nil {
		t.Fatal(err)
	}
	if hint := e.Hint(); !strings.Contains(hint, "OPENAI_API_KEY_2") || strings.Contains(hint, "theirs") {
		t.Errorf("the hint is %q", hint)
	}
	e.Close()
	if _, err := os.Stat(e.scratch); err == nil {
		t.Error("the scratch folder is still there")
	}
}

func TestDummyCloudSettingsYieldToTheUsers(t *testing.T) {
	t.Setenv("AWS_PROFILE", "dummy")
	t.Setenv("AWS_REGION", "eu-west-1")
	dummies := []string{"AWS_ACCESS_KEY_ID=k", "AWS_REGION=us-east-1", "GOOGLE_APPLICATION_CREDENTIALS=none"}
	if got := childSees(t, nil, dummies...); got["AWS_ACCESS_KEY_ID"] != "k" || got["AWS_REGION"] != "eu-west-1" {
		t.Errorf("the key is %q, and the region %q", got["AWS_ACCESS_KEY_ID"], got["AWS_REGION"])
	}
	got := childSees(t, []string{"AWS_PROFILE", "GOOGLE_APPLICATION_CREDENTIALS"}, dummies...)
	if got["AWS_ACCESS_KEY_ID"] != "" || got["GOOGLE_APPLICATION_CREDENTIALS"] == "none" {
		t.Error("a dummy login hides the one that was kept")
	}
}
