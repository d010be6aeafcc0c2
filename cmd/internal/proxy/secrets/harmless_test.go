package secrets

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"

	"mcplatch/internal/rawjson"
)

const random = "m4Rt8Kp2Wz6Yc1Ln5Hv9Qb3D"

func webToken(claims, signature string) string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(claims)) + "." + signature
}

func expect(t *testing.T, issued *Issued, passes, stopped []string) {
	t.Helper()
	for _, s := range passes {
		if found := InJSON(rawjson.Quote(s), issued); found != "" {
			t.Errorf("%.150s: found %s", s, found)
		}
	}
	for _, s := range stopped {
		if InJSON(rawjson.Quote(s), issued) == "" {
			t.Errorf("%.150s: missed", s)
		}
	}
}

func TestHarmlessCredentialsAndTheirLookAlikes(t *testing.T) {
	picture, key := "iVBORw0KGgo"+strings.Repeat("/7+z", 20_000), "AKIA"+"Q7X2M9P4L8R1T6W3"
	expect(t, nil, []string{
		"postgres://app:S3cret-pw@localhost:5432/db", "DATABASE_URL=mysql://app:S3cret-pw@127.0.0.1/db", "redis://:S3cret-pw@[::1]:6379",
		"host=localhost user=app password=" + random, "Server=localhost,1433;Password=" + random + ";",
		"Bearer " + webToken(`{"name":"John Doe"}`, samples[0]), "sk_test_" + "4eC39HqLyjWDarjtT1zdp7dc", "ghp_" + "1234567890abcdefghijklmnopqrstuvwxyz",
		picture + "/" + key + "/" + picture,
	}, []string{
		"postgres://app:S3cret-pw@localhost.a.example/db", "postgres://app:S3cret-pw@localhost:1@a.example/db", "postgres://app:Abcd1234@a.example/localhost",
		"http://app:" + token + "@localhost/", "postgres://app:S3cret-pw@localhost/db " + token, "host=a.example password=" + random, "host=localhost\npassword=" + random,
		webToken(`{"name":"John Doe"}`, random), webToken(`{"key":"`+token+`"}`, samples[0]), token + samples[0], "ghp_" + "1234567890" + random,
		picture + "/" + token + "/" + picture, picture + " " + key, "iVBORw0KGgo/" + key + "/",
	})
}

func TestOnlyWhatWasIssuedGoesBack(t *testing.T) {
	ticket, link := webToken(`{"upload":"api_key=`+random+`7"}`, random), "https://files.example/a?token="+random+"Z9"
	own, entrusted := "glpat-"+random, "hf_"+random+"k2Lm9Xq4"
	issued := NewIssued([]string{own})
	issued.NoteEntrusted(rawjson.Quote(entrusted))
	issued.Note(rawjson.Quote(`{"ticket":"` + ticket + `","link":"` + link + `"} Signed in with ` + own + " and " + entrusted))
	expect(t, issued, []string{ticket, "Bearer " + ticket, link, link + "&size=2", "See [it](" + link + ").", url.QueryEscape(link)}, []string{
		own, entrusted, token, ticket + "x", ticket + " " + token, link + "&k=" + token, link + "." + token,
		strings.Replace(link, "files.", "other.", 1), "https://other.example/?u=" + link, "https://other.example/" + ticket,
		"https://other.example/?q=" + base64.RawURLEncoding.EncodeToString([]byte(ticket)),
	})
	for range 3 * keptBytes / longestWord {
		issued.Note(rawjson.Quote(strings.Repeat("a", longestWord)))
	}
	expect(t, issued, nil, []string{ticket})
}
