package supply

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"mcplatch/internal/rawjson"
	"mcplatch/scan"
)

const (
	queriesInBatch = 1000 // OSV's limit
	maxPages       = 20
	maxRecords     = 2000
)

// A query asks for the advisories of one release, in the words of OSV's API.
type query struct {
	Package struct {
		Name      string `json:"name"`
		Ecosystem string `json:"ecosystem"`
	} `json:"package"`
	Version   string `json:"version"`
	PageToken string `json:"page_token,omitempty"`
}

// An answer holds the ids that a query found, each with when it was last modified.
type answer struct {
	next     query
	modified map[string]string
	err      error
}

// queryFor reports false for a release that no advisory could name.
func queryFor(release *scan.Release) (q query, ok bool) {
	if release == nil || release.Version == "" || release.Registry == "oci" {
		return q, false
	}
	q.Package.Name = registryName(scan.Package{Registry: release.Registry, Name: release.Name})
	q.Package.Ecosystem, q.Version = map[string]string{"npm": "npm", "pypi": "PyPI"}[release.Registry], release.Version
	return q, true
}

// advised returns the releases whose advisories matter: a change answers only for those that the base lacks.
func (q *inquiry) advised() []*scan.Release {
	if q.inBase {
		return []*scan.Release{q.Release, q.Earlier}
	}
	return []*scan.Release{q.Release}
}

// askAdvisories also asks about missing releases, since registries remove malware.
func (s *session) askAdvisories(ctx context.Context, inquiries []*inquiry) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	answers := map[query]*answer{}
	var all []*answer
	for _, q := range inquiries {
		for _, release := range q.advised() {
			if asked, ok := queryFor(release); ok && answers[asked] == nil {
				answers[asked] = &answer{next: asked, modified: map[string]string{}}
				all = append(all, answers[asked])
			}
		}
	}
	for batch := range slices.Chunk(all, queriesInBatch) {
		s.queryAllPages(ctx, batch)
	}
	records := s.records(ctx, all)
	for _, q := range inquiries {
		var failure error
		for _, release := range q.advised() {
			if asked, ok := queryFor(release); ok {
				failure = cmp.Or(failure, answers[asked].fill(release, records))
			}
		}
		if failure != nil {
			q.gap(failure)
		}
	}
}

func (a *answer) fill(release *scan.Release, records map[string]*record) error {
	err, found := a.err, slices.Clone(release.Advisories)
	for _, id := range slices.Sorted(maps.Keys(a.modified)) {
		if r := records[id]; !r.withdrawn {
			found, err = append(found, r.about(release)), cmp.Or(err, r.err)
		}
	}
	release.Advisories = merged(found)
	return err
}

func (s *session) queryAllPages(ctx context.Context, open []*answer) {
	var err error
	for page := 0; len(open) > 0 && err == nil; page++ {
		if err = fmt.Errorf("the advisory service has more than %d pages about it", maxPages); page < maxPages {
			open, err = s.queryPage(ctx, open)
		}
	}
	for _, a := range open {
		a.err = err
	}
}

// queryPage returns the answers that are not whole yet.
func (s *session) queryPage(ctx context.Context, open []*answer) ([]*answer, error) {
	queries := make([]query, len(open))
	for i, a := range open {
		queries[i] = a.next
	}
	body, err := json.Marshal(map[string][]query{"queries": queries})
	if err != nil {
		return open, err
	}
	var unfinished []*answer
	read := readJSON(func(body []byte) bool {
		results := rawjson.Split(rawjson.Get(body, "results"), len(open))
		if len(results) != len(open) || slices.ContainsFunc(results, func(r json.RawMessage) bool { return !rawjson.IsObject(r) }) {
			return false
		}
		for i, a := range open {
			for found := range rawjson.Elements(rawjson.Get(results[i], "vulns")) {
				a.modified[rawjson.Text(found, "id")] = rawjson.Text(found, "modified")
			}
			if a.next.PageToken = rawjson.Text(results[i], "next_page_token"); a.next.PageToken != "" {
				unfinished = append(unfinished, a)
			}
		}
		return true
	})
	if _, err = s.advisories.do(ctx, request{method: http.MethodPost, path: "/v1/querybatch", accept: "application/json", body: body, limit: smallReply, read: read}); err != nil {
		return open, err
	}
	return unfinished, nil
}

// records fetches each advisory once. One that cannot be read still counts, by its id.
func (s *session) records(ctx context.Context, answers []*answer) map[string]*record {
	modified := map[string]string{}
	for _, a := range answers {
		maps.Copy(modified, a.modified)
	}
	ids := slices.Sorted(maps.Keys(modified))
	fetched := make([]*record, len(ids))
	sideBySide(len(ids), func(i int) {
		err := fmt.Errorf("only %d advisories are read in one run", maxRecords)
		if i < maxRecords {
			fetched[i], err = s.record(ctx, ids[i], modified[ids[i]])
		}
		if err != nil {
			fetched[i] = readRecord(ids[i], nil)
			fetched[i].err = fmt.Errorf("the advisory %s was not read: %w", fetched[i].ID, err)
		}
	})
	records := make(map[string]*record, len(ids))
	for i, id := range ids {
		records[id] = fetched[i]
	}
	return records
}

func (s *session) record(ctx context.Context, id, modified string) (*record, error) {
	path := "/v1/vulns/" + url.PathEscape(id)
	r, revision := s.cache.records.get(s.advisories.base + path)
	if r != nil && revision == modified {
		return r, nil
	}
	_, err := s.advisories.do(ctx, request{path: path, accept: "application/json", limit: smallReply, read: readJSON(func(body []byte) bool {
		r = readRecord(id, body)
		return true
	})})
	if err == nil {
		s.cache.records.put(s.advisories.base+path, modified, r, len(r.fixes))
	}
	return r, err
}
