package secret

import (
	"strings"
	"testing"
)

func TestASecretIsMaskedInTheFormsThatLoggersPrint(t *testing.T) {
	for _, text := range []string{
		"{ apiKey: \x1b[32m'Zq9hidden123'\x1b[39m }",
		"\x1b[34m\"api_key\"\x1b[0m: \x1b[32m\"Zq9hidden123\"\x1b[0m",
		"token=\x1b[1mZq9hidden123\x1b[0m",
		`apiKey: \u001b[32m'Zq9hidden123'\u001b[39m`,
		`[('Authorization', 'Bearer Zqhidden')]`,
		`[(b'x-api-key', b'Zq9hidden123')]`,
		"<password>my hidden words</password>",
		"api_key:\n  Zq9hidden123\n",
		"password: my hidden words\n",
		"https://hooks.slack.com/services/T0/B0/Zq9hidden123",
	} {
		if got := new(Masker).Text(text); strings.Contains(got, "hidden") || !strings.Contains(got, Mark) {
			t.Errorf("%q gave %q", text, got)
		}
	}
	for _, text := range []string{
		`"required":["api_key","city"]`,
		"credentials:\n  region: eu-west-1\n",
		"pass <token> as the first argument",
		"the key, 12345678 bytes long",
	} {
		if got := new(Masker).Text(text); got != text {
			t.Errorf("%q gave %q", text, got)
		}
	}
}
