// Package github adapts GitHub's REST API to package forge. It works on
// github.com, Enterprise Server and ghe.com.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	gh "github.com/google/go-github/v66/github"
	"golang.org/x/time/rate"

	"mcplatch/forge"
	"mcplatch/forge/internal/names"
	"mcplatch/internal/version"
	"mcplatch/scan/text"
)

// Options say where GitHub is and how to sign in.
type Options struct {
	// APIURL is used as given, so Enterprise Server's ends in /api/v3. The
	// default is github.com's.
	APIURL string
	Token  string
	// Transport carries requests to the API's host and to no other, so it may
	// add credentials itself.
	Transport http.RoundTripper
	// MaxWait bounds the time that one request spends waiting out rate limits
	// and server errors. Zero means 90 seconds; a negative value, not at all.
	MaxWait time.Duration
	// HasGraphQL says that the host is known to have that API too, which then saves requests.
	HasGraphQL bool
}

// A Client talks to GitHub as one user or installation. It is safe for concurrent use.
type Client struct {
	api     *gh.Client
	http    *http.Client
	maxWait time.Duration
	// seesPrivate is set if the credential may reach other private repositories.
	seesPrivate bool
	hasGraphQL  bool
}

// New makes a client. It sends no request.
func New(o Options) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(cmp.Or(o.APIURL, "https://api.github.com"), "/") + "/")
	if err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
		return nil, fmt.Errorf("%q is not the address of GitHub's API; it looks like https://api.github.com or https://HOST/api/v3", text.RedactURL(o.APIURL))
	}
	c := &Client{maxWait: cmp.Or(o.MaxWait, 90*time.Second), seesPrivate: o.Transport != nil, hasGraphQL: o.HasGraphQL}
	for _, personal := range []string{"ghp_", "github_pat_", "gho_", "ghu_"} {
		c.seesPrivate = c.seesPrivate || strings.HasPrefix(o.Token, personal)
	}
	c.http = &http.Client{
		CheckRedirect: checkRedirect,
		Transport: &transport{
			api: base, token: strings.TrimSpace(o.Token), next: cmp.Or(o.Transport, http.DefaultTransport),
			maxWait: c.maxWait, resumes: map[bool]time.Time{},
			// GitHub allows 80 new pieces of content a minute.
			writes: rate.NewLimiter(1, 20),
		},
	}
	c.api = gh.NewClient(c.http)
	c.api.BaseURL, c.api.UserAgent = base, "mcplatch/"+version.String()
	return c, nil
}

// checkRedirect follows a renamed repository, and an archive to its download host.
func checkRedirect(req *http.Request, via []*http.Request) error {
	first := via[0]
	switch {
	case len(via) > 3:
		return errors.New("too many redirects")
	case req.Method != first.Method:
		return errors.New("a redirect would turn a write into a read")
	case req.URL.Scheme != first.URL.Scheme, req.URL.Host != first.URL.Host && req.Context().Value(streaming{}) == nil:
		return errors.New("refused a redirect to another host")
	}
	return nil
}

// repository implements every part of a [forge.Repository].
type repository struct {
	*Client
	owner, name string
	objects     objects
	noArchives  atomic.Bool // the host has answered that it has none
	small       atomic.Bool // a pull request has shown that the repository is quick to download
}

// Repository returns the repository named owner/name. The value caches the
// trees and files that it reads, so keep it for one job.
func (c *Client) Repository(fullName string) (forge.Repository, error) {
	owner, name, err := names.Split(fullName)
	if err != nil {
		return forge.Repository{}, err
	}
	r := &repository{Client: c, owner: owner, name: name}
	return forge.Repository{
		Name: fullName, Host: forge.GitHub(), Code: r, Pulls: r, People: r, Conversation: r, Marks: r, Alerts: r, Issues: r, History: history{c},
	}, nil
}

// get is for a reply that go-github's types do not suit.
func (c *Client) get(ctx context.Context, address string, reply any) (*gh.Response, error) {
	req, err := c.api.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	return c.api.Do(ctx, req, reply)
}

func (r *repository) path(format string, args ...any) string {
	return "repos/" + r.owner + "/" + r.name + "/" + fmt.Sprintf(format, args...)
}

// A replyError is GitHub's answer to a request that it did not carry out.
type replyError struct {
	status  int
	message string
}

func (e *replyError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("GitHub answered %d %s", e.status, e.message))
}

func (e *replyError) Unwrap() error {
	switch e.status {
	case http.StatusForbidden:
		return forge.ErrDenied
	case http.StatusNotFound, http.StatusGone:
		return forge.ErrNotFound
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return forge.ErrRejected
	}
	return nil
}

// explain turns go-github's errors into short ones that hold no address.
func explain(err error) error {
	if reply, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		message := reply.Message
		if len(reply.Errors) > 0 && reply.Errors[0].Message != "" {
			message += ": " + reply.Errors[0].Message
		}
		if reply.Response.StatusCode == http.StatusUnauthorized {
			message += "; check the token"
		}
		return &replyError{reply.Response.StatusCode, text.Truncate(message, 200)}
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

const pageSize = 100

// errTooLong is returned, with what was read, for a list that goes on.
var errTooLong = errors.New("the list is too long to read")

// unlessTooLong is for a list whose start is enough.
func unlessTooLong(err error) error {
	if errors.Is(err, errTooLong) {
		return nil
	}
	return err
}

// pages reads a list to its end, or up to limit entries.
func pages[T any](limit int, fetch func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	var all []T
	for page := 1; len(all) < limit; {
		items, resp, err := fetch(gh.ListOptions{Page: page, PerPage: pageSize})
		if err != nil {
			return all, explain(err)
		}
		all = append(all, items...)
		if resp.NextPage <= page || len(items) == 0 {
			return all, nil
		}
		page = resp.NextPage
	}
	return all, errTooLong
}

func convert[From, To any](items []From, one func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = one(item)
	}
	return converted
}
