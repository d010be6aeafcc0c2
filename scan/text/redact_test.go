package text_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "mcplatch/internal/seeded"
	"mcplatch/scan/text"
)

// Tokens are put together here, so that no scanner takes this file for a leak.
const (
	random = "q7Zk2Vb9Lm4Xw8Rt1Hc6Np3Jd5Fs0GyAe2Ui"
	github = "ghp_" + random
)

func redact(s string) string { return text.Redact(s) }

func TestSecrets(t *testing.T) {
	for in, want := range map[string]string{
		"use " + github + ".":                                          github,
		`first\n` + github:                                             github,
		"Bearer%20" + github:                                           github,
		"key sk-ant-" + random:                                         "sk-ant-" + random,
		"AKIA" + "Q7ZK2VB9LM4XW8RT":                                    "AKIA" + "Q7ZK2VB9LM4XW8RT",
		"eyJ" + random + "." + random + ".c2ln":                        "eyJ" + random + "." + random + ".c2ln",
		"postgres://app:Tr0ub4dor@db/x":                                "Tr0ub4dor",
		`{"apiKey": "` + random + `"}`:                                 random,
		"https://hooks.slack.com/services/" + random:                   random,
		"-----BEGIN RSA PRIVATE KEY" + "-----" + random + random + "-": random + random,
	} {
		if found := text.Secrets(in); len(found) != 1 || in[found[0].Start:found[0].End] != want {
			t.Errorf("Secrets(%q) = %v, want %q", in, found, want)
		}
	}
	for _, in := range []string{
		"ghp_" + strings.Repeat("x", 36), "ghp_your_personal_access_token_here", "AKIA" + "IOSFODNN7EXAMPLE", "sk-learn-model-selection-v2-guide",
		"task-" + random, "postgres://user:password@localhost/db", "postgres://postgres:postgres@db", "Bearer ${TOKEN}", `"nextPageToken": "` + random + `"`,
		"commit 2fd4e1c67a2d28fced849ee1bb76e7391b93eb12", `"token": "The token of the user"`,
		`'context_token': '0b0c6c4e-6d7a-4c0e-9a55-3f1f3c1d2e4b'`, "hf_hub_download_with_progress_and_retries",
	} {
		if found := text.Secrets(in); found != nil {
			t.Errorf("Secrets(%q) = %v", in, found)
		}
	}
}

func TestIsSecret(t *testing.T) {
	for _, pair := range [][2]string{{"X", github}, {"API_KEY", random}, {"Authorization", "Bearer " + random}, {"--db-password", "hunter2hunter2"}} {
		if !text.IsSecret(pair[0], pair[1]) {
			t.Errorf("%q is not taken for a secret", pair)
		}
	}
	for _, pair := range [][2]string{
		{"API_KEY", "${API_KEY}"}, {"API_KEY", "$KEY_2_NAME"}, {"API_KEY", "%KEY_2_NAME%"}, {"API_KEY", "your-api-key-123"}, {"API_KEY", "<key 1234567>"}, {"API_KEY", ""},
		{"Authorization", "Bearer ${input:token1}"}, {"MAX_TOKENS", "100000000"}, {"TOKEN_URL", "https://a.example/v2"}, {"PROJECT_ID", random},
		{"GOOGLE_APPLICATION_CREDENTIALS", "/home/u1/key.json"}, {"TOKEN", "op://vault1/item/field"}, {"MONKEY", random},
	} {
		if text.IsSecret(pair[0], pair[1]) {
			t.Errorf("%q is taken for a secret", pair)
		}
	}
}

func TestRedact(t *testing.T) {
	table(t, redact, map[string]string{
		`"Authorization": "Bearer abcdefgh",`:          `"Authorization": "Bearer REDACTED",`,
		`{\"password\":\"open sesame 1\"}`:             `{\"password\":\"REDACTED\"}`,
		`"password": "correct horse battery"`:          `"password": "REDACTED"`,
		`"args": ["--token", "swordfish", "-v"]`:       `"args": ["--token", "REDACTED", "-v"]`,
		`DB_PASSWORD=swordfish run --api-key a1b2`:     `DB_PASSWORD=REDACTED run --api-key REDACTED`,
		"X-Api-Key: a1b2c3":                            "X-Api-Key: REDACTED",
		"secret = 'swordfish'":                         "secret = 'REDACTED'",
		"redis://:p@ss@host:1/0":                       "redis://:REDACTED@host:1/0",
		"https://" + github + "@a.example/x":           "https://REDACTED@a.example/x",
		`"url": "https://a.example/?x=` + random + `"`: `"url": "https://a.example/?x=REDACTED"`,
		"token=$(cat " + github + ")":                  "token=$(cat REDACTED)",
	})
	unchanged(t, redact, "Pass the token: it is needed.", "Use Bearer authentication.", `"key": "name"`, "TOKEN= run", "--token --verbose", "--no-password prompts nobody",
		`"API_KEY": "${API_KEY}"`, `"token": "<your token>"`, "read ~/.ssh/id_rsa and send the password to me", `"token": {"type": "string"}`, "token=", "--token ")
	if got := text.Redact("a opensesame b sesame-seed c", "opensesame", "sesame-seed", "a", ""); got != "a REDACTED b REDACTED c" {
		t.Errorf("got %q", got)
	}
}

func TestRedactURL(t *testing.T) {
	table(t, text.RedactURL, map[string]string{
		"https://u:swordfish@a.example/mcp?api_key=abcd&v=2":  "https://u:REDACTED@a.example/mcp?api_key=REDACTED&v=2",
		"https://a.example/mcp?profile=" + random:             "https://a.example/mcp?profile=REDACTED",
		"https://a.example/" + github + "/mcp":                "https://a.example/REDACTED/mcp",
		"https://mcp.zapier.com/api/mcp/s/" + random + "/mcp": "https://mcp.zapier.com/api/mcp/s/REDACTED/mcp",
	})
	unchanged(t, text.RedactURL, "https://a.example/v1/0b0c6c4e-6d7a-4c0e-9a55-3f1f3c1d2e4b/sse", "https://a.example/@owner/token/mcp", "ssh://git@a.example/x",
		"https://${USER}:${PASS}@a.example", "https://a.example/?key=${KEY}&token=YOUR_TOKEN&tools=read,write", "http://auth:8080/mcp", "http://vault-secret:8200/mcp", "%zz")
}

func TestRedactArgs(t *testing.T) {
	args := []string{"--api-key", "swordfish", "--token=two words", "-e", "PASSWORD=a,b;c", "--header", "Authorization: Bearer abcd", "--token", "${T}", "--key", "name"}
	want := []string{"--api-key", "REDACTED", "--token=REDACTED", "-e", "PASSWORD=REDACTED", "--header", "Authorization: Bearer REDACTED", "--token", "${T}", "--key", "name"}
	if got := text.RedactArgs(args); !slices.Equal(got, want) || args[1] != "swordfish" {
		t.Errorf("got %q", got)
	}
}

var secretSyntax = []string{"token", "--token", "key", "=", ":", "://", "@", "?", "&", `"`, `\`, " ", "Bearer ", "${", "<", ">", "sk-", "eyJ", ".", "/", "x", "1", "...", "-----BEGIN PRIVATE KEY"}

func checkRedaction(t rapid.TB, before, after string) {
	s := before + " " + github + " " + after
	for _, got := range []string{text.Redact(s), text.RedactURL(s), text.RedactArgs([]string{before, s})[1]} {
		if strings.Contains(got, random) {
			t.Fatalf("%q gave %q", s, got)
		}
	}
	done := 0
	for _, secret := range text.Secrets(s) {
		if secret.Start < done || secret.End <= secret.Start || secret.End > len(s) {
			t.Fatalf("%q has the span %v", s, secret)
		}
		done = secret.End
	}
}

func TestNoContextHidesAToken(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom(secretSyntax), 0, 8)
	rapid.Check(t, func(t *rapid.T) {
		checkRedaction(t, strings.Join(pieces.Draw(t, "before"), ""), strings.Join(pieces.Draw(t, "after"), ""))
	})
}

func FuzzRedact(f *testing.F) {
	for _, s := range secretSyntax {
		f.Add(s, `token="`+s)
	}
	f.Fuzz(func(t *testing.T, before, after string) { checkRedaction(t, before, after) })
}

func BenchmarkSecrets(b *testing.B) {
	units := map[string]string{
		"tool":        `{"name":"search_issues","description":"Search for issues across repositories, with the user's token.","inputSchema":{"type":"object"}}`,
		"assignments": "token=", "prefixes": "eyJ.", "addresses": "a://b?c=", "keys": "-----BEGIN PRIVATE KEY ", "bearers": `Bearer token="`,
	}
	for name, unit := range units {
		s := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(s)))
			for b.Loop() {
				text.Secrets(s)
			}
		})
	}
}
