package githubtest

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

const maxSearchResults = 1000

// searchIssues knows the qualifiers is, type, state, author, repo, user, org and
// created, their negation, and bare words in titles and bodies.
func searchIssues(c *call) reply {
	query := c.URL.Query()
	var found []*Issue
	for _, r := range c.s.repos {
		if c.token.sees(r) {
			found = append(found, r.issues...)
		}
	}
	for term := range strings.FieldsSeq(query.Get("q")) {
		term, negated := strings.CutPrefix(strings.ReplaceAll(term, `"`, ""), "-")
		matches, problem := c.s.searchTerm(term)
		if problem != "" {
			return invalid("q", problem)
		}
		found = slices.DeleteFunc(found, func(i *Issue) bool { return matches(i) == negated })
	}
	if (c.positive("page", 1)-1)*min(c.positive("per_page", 30), 100) >= maxSearchResults {
		return failure(http.StatusUnprocessableEntity, "Only the first 1000 search results are available")
	}
	order(found, query.Get("sort"), query.Get("order"))
	return ok(object{
		"total_count": len(found), "incomplete_results": c.incomplete, "search_type": "lexical",
		"items": page(c, found[:min(len(found), maxSearchResults)], func(i *Issue) object {
			return i.json().with(object{"score": 1})
		}),
	})
}

func (s *Server) searchTerm(term string) (matches func(*Issue) bool, problem string) {
	qualifier, value, qualified := strings.Cut(term, ":")
	if !qualified {
		return func(i *Issue) bool {
			return strings.Contains(strings.ToLower(i.title+" "+i.body), strings.ToLower(term))
		}, ""
	}
	switch qualifier {
	case "is", "type", "state":
		return func(i *Issue) bool { return i.is(value) }, ""
	case "repo":
		return func(i *Issue) bool { return strings.EqualFold(i.repo.Name, value) }, ""
	case "user", "org":
		return func(i *Issue) bool { return strings.EqualFold(i.repo.owner.Login, value) }, ""
	case "created":
		return createdWithin(value)
	case "author":
		if app, isApp := strings.CutPrefix(value, "app/"); isApp {
			value = app + "[bot]"
		}
		author := s.users[strings.ToLower(value)]
		if author == nil || author.Hidden {
			return nil, "The listed users cannot be searched either because the users do not exist or you do not have permission to view the users."
		}
		return func(i *Issue) bool { return i.author == author }, ""
	}
	s.t.Errorf("githubtest: the search qualifier %q is not supported", qualifier)
	return nil, "unknown qualifier"
}

func (i *Issue) is(what string) bool {
	switch what {
	case "pr", "pull-request":
		return i.pull != nil
	case "issue":
		return i.pull == nil
	case "public", "private":
		return i.repo.settings.Private == (what == "private")
	case "merged":
		return i.pull != nil && i.pull.merged
	}
	return what == i.state()
}

// createdWithin reads FROM..TO, >=FROM, >FROM, <=TO and <TO.
func createdWithin(span string) (matches func(*Issue) bool, problem string) {
	first, last, isRange := strings.Cut(span, "..")
	bound := strings.TrimLeft(span, "<>=")
	operator := strings.TrimSuffix(span, bound)
	switch {
	case isRange:
	case strings.HasPrefix(operator, ">"):
		first, last = bound, "*"
	case strings.HasPrefix(operator, "<"):
		first, last = "*", bound
	default:
		last = first
	}
	from, fromOK := searchTime(first, "0001-01-01", "T00:00:00Z")
	to, toOK := searchTime(last, "9999-01-01", "T23:59:59Z")
	if !fromOK || !toOK {
		return nil, span + " is not a recognized date/time format."
	}
	return func(i *Issue) bool {
		onBound := operator == ">" && i.created.Equal(from) || operator == "<" && i.created.Equal(to)
		return !onBound && !i.created.Before(from) && !i.created.After(to)
	}, ""
}

func searchTime(value, unbounded, timeOfDay string) (time.Time, bool) {
	if value == "*" {
		value = unbounded
	}
	if !strings.Contains(value, "T") {
		value += timeOfDay
	}
	parsed, err := time.Parse(time.RFC3339, value)
	return parsed, err == nil
}
