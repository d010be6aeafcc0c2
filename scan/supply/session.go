package supply

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"mcplatch/internal/advice"
	"mcplatch/scan/wire"
)

const (
	publicNPM        = "https://registry.npmjs.org"
	publicPyPI       = "https://pypi.org"
	publicAdvisories = "https://api.osv.dev"
)

// A session holds the connections of one [Client.Check].
type session struct {
	npm, pypi, advisories *service
	oci                   *service // nil unless the operator names one for all images
	anywhere              *service // for the registries that images name
	cache                 *Cache
	networks              []*wire.Client
}

func (c *Client) newSession() *session {
	s := &session{cache: c.cache}
	large := make(chan struct{}, largeRepliesAtOnce)
	// Each service has a guard of its own, so that an address which the operator
	// gave for one is not open to the redirects of another, or to an image's name.
	open := func(name, chosen, public string) *service {
		var allowed []*url.URL
		if u, err := url.Parse(chosen); err == nil && chosen != "" {
			allowed = append(allowed, u)
		}
		network := c.network.Fresh(allowed...)
		s.networks = append(s.networks, network)
		return newService(name, cmp.Or(chosen, public), network.HTTP(), large)
	}
	chosen := c.settings.Registries
	s.npm = open("the npm registry", chosen["npm"], publicNPM)
	s.pypi = open("the Python package index", strings.TrimSuffix(chosen["pypi"], "/simple"), publicPyPI)
	s.advisories = open("the advisory service", strings.TrimSuffix(c.settings.Advisories, "/v1"), publicAdvisories)
	s.anywhere = open("the image's registry", "", "")
	if chosen["oci"] != "" {
		s.oci = open("the image's registry", strings.TrimSuffix(chosen["oci"], "/v2"), "")
	}
	return s
}

func (s *session) close() {
	for _, network := range s.networks {
		network.Close()
	}
}

// catalog fetches a package's listing, which is empty if the registry has none.
// read returns nil for what is no listing.
func (s *session) catalog(ctx context.Context, from *service, path, accept string, read func([]byte) *catalog) (*catalog, error) {
	listed, etag := s.cache.catalogs.get(from.base + path)
	header, err := from.do(ctx, request{path: path, accept: accept, etag: etag, limit: largeReply, read: readJSON(func(body []byte) bool {
		listed = read(body)
		return listed != nil
	})})
	switch status := statusOf(err); {
	case status == http.StatusNotModified && listed != nil:
		return listed, nil
	case status == http.StatusNotFound, status == http.StatusGone:
		return &catalog{}, nil
	case refused(err):
		return nil, fmt.Errorf("%w; if it needs a sign-in, %s", err, advice.SignInToRegistry)
	case err != nil:
		return nil, err
	}
	s.cache.catalogs.put(from.base+path, header.Get("ETag"), listed, len(listed.releases))
	return listed, nil
}

// A Cache keeps answers between runs. Each is used again only once its service
// has said that it is unchanged, so a cache never hides news. The zero value is
// ready, and safe for concurrent use.
type Cache struct {
	catalogs shelf[catalog]
	records  shelf[record]
}

// shelfCapacity is in releases or advisories, of a few hundred bytes each.
const shelfCapacity = 100_000

// A shelf holds values with their revisions, and starts afresh when it is full.
type shelf[T any] struct {
	mu     sync.Mutex
	items  map[string]shelved[T]
	weight int
}

type shelved[T any] struct {
	value    *T
	revision string
}

func (s *shelf[T]) get(key string) (value *T, revision string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.items[key].value, s.items[key].revision
}

func (s *shelf[T]) put(key, revision string, value *T, weight int) {
	if revision == "" || weight > shelfCapacity {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.weight += weight + 1; s.items == nil || s.weight > shelfCapacity {
		s.items, s.weight = map[string]shelved[T]{}, weight+1
	}
	s.items[key] = shelved[T]{value, revision}
}
