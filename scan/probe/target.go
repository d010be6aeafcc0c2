package probe

import (
	"context"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"mcplatch/scan"
	"mcplatch/scan/text"
	"mcplatch/scan/wire"
)

// A target is a server that may be probed: a URL, or a command.
type target struct {
	url       *url.URL
	transport scan.Transport
	client    *wire.Client
	header    http.Header
	oauth     auth.OAuthHandler

	command func(context.Context) *exec.Cmd

	isolated   bool // no call can do harm
	actsAsUser bool // a call acts with the user's rights
}

// placeholder matches ${V}, $V, {{v}}, {v}, <v> and %V%, but no percent-escape.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$[({A-Z_]|\{[^}]*\}|<[^>]*>|%[A-Za-z_]\w{2,}%`)
})

func hasVariable(address string) bool {
	return slices.ContainsFunc(placeholder().FindAllString(address, -1), func(match string) bool {
		_, notEscape := url.PathUnescape(strings.TrimSuffix(match, "%"))
		return match[0] != '%' || notEscape != nil
	})
}

// anonymousURL takes the credentials out of a URL, and says if there were any.
func anonymousURL(written string) (address *url.URL, stripped bool, err error) {
	written, _, _ = strings.Cut(written, "#")
	if hasVariable(written) {
		return nil, false, errVariable
	}
	if address, err = webURL(written); err != nil {
		return nil, false, err
	}
	pairs := strings.Split(address.RawQuery, "&")
	public := slices.DeleteFunc(slices.Clone(pairs), func(pair string) bool {
		if decoded, err := url.QueryUnescape(pair); err == nil {
			pair = decoded
		}
		name, value, _ := strings.Cut(pair, "=")
		return text.IsSecret(name, value)
	})
	stripped = address.User != nil || len(public) < len(pairs)
	address.User, address.RawQuery = nil, strings.Join(public, "&")
	if len(text.Secrets(address.RequestURI())) > 0 {
		return nil, false, errSecretPath
	}
	return address, stripped, nil
}

func webURL(written string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(written))
	switch {
	case err != nil:
		return nil, errBadURL
	case address.Scheme != "http" && address.Scheme != "https":
		return nil, errTransport
	case address.Hostname() == "":
		return nil, errBadURL
	}
	return address, nil
}

func (p *Prober) ownTarget(own Own) (target, error) {
	if own.URL == "" {
		if len(own.Command) == 0 {
			return target{}, errNothing
		}
		return target{actsAsUser: true, command: func(context.Context) *exec.Cmd {
			cmd := exec.Command(own.Command[0], own.Command[1:]...)
			cmd.Env, cmd.Dir = own.Env, own.Dir
			return cmd
		}}, nil
	}
	address, err := webURL(own.URL)
	if err != nil {
		return target{}, err
	}
	sent := http.Request{Header: http.Header{}}
	if user := address.User; user != nil {
		password, _ := user.Password()
		sent.SetBasicAuth(user.Username(), password)
	}
	for name, values := range own.Header {
		sent.Header[http.CanonicalHeaderKey(name)] = values
	}
	return target{
		url: address, transport: own.Transport, client: p.client.Fresh(address), header: sent.Header, oauth: own.OAuth,
		actsAsUser: len(sent.Header) > 0 || own.OAuth != nil || text.RedactURL(own.URL) != own.URL,
	}, nil
}

// transports returns those worth trying, the likeliest first.
func (t target) transports() []scan.Transport {
	switch {
	case t.command != nil:
		return []scan.Transport{scan.Stdio}
	case t.transport == scan.LegacySSE:
		return []scan.Transport{scan.LegacySSE, scan.StreamableHTTP}
	}
	return []scan.Transport{scan.StreamableHTTP, scan.LegacySSE}
}

// stderrTail keeps the end of a server's error output.
type stderrTail struct {
	mu   sync.Mutex
	tail []byte
}

func (w *stderrTail) Write(p []byte) (int, error) {
	const size = 4096
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tail = append(w.tail, p[max(0, len(p)-size):]...)
	w.tail = w.tail[max(0, len(w.tail)-size):]
	return len(p), nil
}

// line returns the first line that speaks of an error, or else the last.
func (w *stderrTail) line() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(string(w.tail)), "\n")
	i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(strings.ToLower(line), "error:") })
	if i < 0 {
		i = len(lines) - 1
	}
	return text.Truncate(text.Redact(strings.TrimSpace(lines[i])), 200)
}
