package signin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcplatch/internal/rawjson"
)

const (
	resourceMetadata = "/.well-known/oauth-protected-resource"
	maxMetadata      = 1 << 20
)

// challenge gets the 401 answer that says where to sign in. Some servers let anyone
// make a handshake, and legacy SSE endpoints answer only a GET.
func challenge(ctx context.Context, client *http.Client, endpoint string) (*http.Request, *http.Response, error) {
	const handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},` +
		`"clientInfo":{"name":"client","version":"1"}}}`
	for _, attempt := range [][2]string{
		{http.MethodPost, handshake}, {http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`}, {http.MethodGet, ""},
	} {
		request, err := http.NewRequestWithContext(ctx, attempt[0], endpoint, strings.NewReader(attempt[1]))
		if err != nil {
			return nil, nil, err
		}
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Accept", "application/json, text/event-stream")
		response, err := client.Do(request)
		if err != nil || response.StatusCode == http.StatusUnauthorized {
			return request, response, err
		}
		response.Body.Close()
	}
	return nil, nil, errors.New("the server does not ask for a sign-in; leave out --oauth")
}

// findResource returns the server's own name for itself, and challenges that lead
// to its metadata. go-sdk wants that name to equal the URL. Real servers leave out
// the query, differ by a slash or give only their origin.
func findResource(ctx context.Context, client *http.Client, endpoint string, challenges []string) (*url.URL, []string, error) {
	server, err := url.Parse(endpoint)
	if err != nil {
		return nil, nil, errors.New("its URL is not valid")
	}
	server = &url.URL{Scheme: server.Scheme, Host: server.Host, Path: server.Path, RawPath: server.RawPath}
	origin := server.Scheme + "://" + server.Host
	places := []string{origin + resourceMetadata + strings.TrimSuffix(server.EscapedPath(), "/"), origin + resourceMetadata}
	parsed, err := oauthex.ParseWWWAuthenticate(challenges)
	if err != nil {
		challenges = nil // the well-known places may still work
	}
	for _, c := range parsed {
		if named := c.Params["resource_metadata"]; named != "" {
			places = slices.Insert(places, 0, named)
		}
	}
	for _, place := range places {
		named := declaredResource(ctx, client, place)
		if named == "" {
			continue
		}
		resource, err := url.Parse(named)
		if err != nil || !covers(resource, server) {
			return nil, nil, fmt.Errorf("the server asks for a token for %.100q, which is not its own address; tell its owner", named)
		}
		return resource, slices.Concat([]string{fmt.Sprintf("Bearer resource_metadata=%q", place)}, challenges), nil
	}
	return server, challenges, nil // before revision 2025-06-18 there was no such metadata
}

// declaredResource returns "" if there is no metadata at the place.
func declaredResource(ctx context.Context, client *http.Client, place string) string {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, place, nil)
	if err != nil {
		return ""
	}
	response, err := client.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxMetadata))
	if err != nil || response.StatusCode != http.StatusOK {
		return ""
	}
	return rawjson.Text(body, "resource")
}

// covers reports whether a resource is the server, or a path above it at the same origin.
func covers(resource, server *url.URL) bool {
	folder := func(u *url.URL) string { return strings.TrimSuffix(u.Path, "/") + "/" }
	host := func(u *url.URL) string {
		return strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	}
	return resource.Scheme == server.Scheme && host(resource) == host(server) && strings.HasPrefix(folder(server), folder(resource))
}

// A wellKnownMender drops the slash that go-sdk leaves at the end of a metadata
// address when the issuer's name ends in one, as those of Python servers do.
type wellKnownMender struct{ next http.RoundTripper }

func (m wellKnownMender) RoundTrip(r *http.Request) (*http.Response, error) {
	path, slashed := strings.CutSuffix(r.URL.Path, "/")
	if slashed && r.Response == nil && (strings.HasPrefix(path, "/.well-known/oauth-authorization-server") || strings.HasPrefix(path, "/.well-known/openid-configuration")) {
		r = r.Clone(r.Context())
		r.URL.Path = path
	}
	if m.next == nil {
		return http.DefaultTransport.RoundTrip(r)
	}
	return m.next.RoundTrip(r)
}
