package cli

import "testing"

func TestOnlyATokenOpensTheListenerBeyondLoopback(t *testing.T) {
	for _, c := range []struct{ given, token, want string }{
		{"8931", "", "127.0.0.1:8931"},
		{":8931", "sesame", "127.0.0.1:8931"},
		{"[::1]:8931", "", "[::1]:8931"},
		{"0.0.0.0:8931", "", ""},
		{"0.0.0.0:8931", "sesame", "0.0.0.0:8931"},
		{"a:b:c", "sesame", ""},
	} {
		if got, err := listenAddress(c.given, c.token); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%q gives %q, %v", c.given, got, err)
		}
	}
}
