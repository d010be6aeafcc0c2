package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	_ "mcplatch/internal/seeded"
)

// token looks like a credential without being one in the source.
var token = "ghp_" + "x7Kq2mN9pL4vR8sT1wY6zB3cD5fG0hJ2aE4u"

func percentEncoded(s string) (encoded string) {
	for _, c := range []byte(s) {
		encoded += fmt.Sprintf("%%%02X", c)
	}
	return encoded
}

func TestSecretsAreFoundUnderAnyEncodings(t *testing.T) {
	key := "-----BEGIN OPENSSH PRIVATE" + " KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW\n"
	encodings := []func(string) string{
		func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
		func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) },
		func(s string) string { return hex.EncodeToString([]byte(s)) },
		func(s string) string { return strings.ToUpper(hex.EncodeToString([]byte(s))) },
		url.QueryEscape, percentEncoded,
	}
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.SampledFrom([]string{"", "a ", "my key: "}).Draw(t, "lead") + rapid.SampledFrom([]string{token, key, "AKIA" + "Q7X2M9P4L8R1T6W3"}).Draw(t, "secret")
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(encodings)-1), 0, MaxEncodings).Draw(t, "encodings") {
			s = rapid.SampledFrom([]string{"", "100% of ", "https://a.example/?q="}).Draw(t, "before") + encodings[i](s)
		}
		if InJSON(rpc.Object("a", rawjson.Array([][]byte{rawjson.Quote(s)})), nil) == "" {
			t.Fatalf("missed in %q", s)
		}
	})
}

func TestOrdinaryArgumentsHoldNoSecret(t *testing.T) {
	for _, arguments := range []string{
		`{"sha":"9fceb02d0ae598e95dc970b74767f19372d61af8","id":"123e4567-e89b-12d3-a456-426614174000"}`,
		`{"pageToken":"CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA","url":"https://a.example/?page_token=Ci4AKG7jBp1NDd2Nm9p2Zm"}`,
		`{"content":"export GITHUB_TOKEN=${GITHUB_TOKEN}\npassword = input()\nkey: ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"}`,
		`{"image":"iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="}`,
	} {
		if found := InJSON(json.RawMessage(arguments), nil); found != "" {
			t.Errorf("%s: found %s", arguments, found)
		}
	}
}
