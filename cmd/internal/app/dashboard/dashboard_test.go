package dashboard

import (
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"mcplatch/cmd/internal/app/store"
)

// cases run on the records of [fill], in a database of either kind.
var cases = map[string]func(*testing.T, *served){
	"every link leads somewhere":    testLinks,
	"counts equal their lists":      testCounts,
	"what is shown can be searched": testSearch,
	"filters":                       testFilters,
	"packages":                      testPackages,
	"refusals":                      testRefusals,
	"pages add up":                  testPaging,
	"the worst comes first":         testAttention,
}

func runCases(t *testing.T, database string) {
	s := serve(t, database)
	fill(t, s.db)
	for name, test := range cases {
		t.Run(name, func(t *testing.T) { test(t, &served{t, s.db, s.url}) })
	}
}

func TestSQLite(t *testing.T) { runCases(t, filepath.Join(t.TempDir(), "app.db")) }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func mentions(t *testing.T, s string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(s, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, s)
		}
	}
}

var (
	tags   = regexp.MustCompile(`(?s)<thead>.*?</thead>|<dt>.*?</dt>|<[^>]*>`)
	inline = strings.NewReplacer("<i>", "", "</i>", "")
	hrefs  = regexp.MustCompile(`href="([^"#]+)`)
)

func textOf(markup string) string {
	if _, body, whole := strings.Cut(markup, "</style>"); whole {
		markup = body
	}
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(inline.Replace(markup), " "))), " ")
}

func (s *served) text(address string) string {
	_, page := s.get(address)
	return textOf(page)
}

// crawl follows every link from the first page, and returns the pages by address.
func (s *served) crawl() map[string]string {
	pages := map[string]string{"/": ""}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		status, page := s.get(queue[0])
		if pages[queue[0]] = page; status != http.StatusOK {
			s.t.Errorf("%s: %d %s", queue[0], status, textOf(page))
		}
		for _, href := range hrefs.FindAllStringSubmatch(page, -1) {
			address := html.UnescapeString(href[1])
			if _, seen := pages[address]; !seen && !strings.HasPrefix(address, "https://github.com/") {
				pages[address], queue = "", append(queue, address)
			}
		}
	}
	return pages
}

func testLinks(t *testing.T, s *served) {
	kinds := map[string]bool{}
	for address, page := range s.crawl() {
		isPage := !strings.HasPrefix(address, "/api/")
		if strings.Contains(page, "\u202e") || isPage && (strings.Contains(page, "<img") || strings.Contains(page, "ZgotmplZ")) {
			t.Errorf("%s does not keep foreign text inert", address)
		}
		if kind := regexp.MustCompile(`/subjects\?kind=(\w+)">`).FindStringSubmatch(page); kind != nil && strings.HasPrefix(address, "/subjects/") {
			kinds[kind[1]] = true
		}
	}
	equal(t, "kinds of subject with a page", len(kinds), 5)
	mentions(t, s.text("/repositories/ACME/odd/findings/f3"), `Mails <img/src=x><U+202E>&"=1`)
	mentions(t, s.text("/repositories/elsewhere/site/pulls/1"), "only from a search", "part of a burst")
}

func testCounts(t *testing.T, s *served) {
	counts := regexp.MustCompile(`<a (?:class="line" )?href="([^"]+)"(?: class="tile[^"]*")?>[^<]*<b>(\d+)</b>`)
	for address, want := range map[string]string{"/": "3 3 3 1 2 4 3 2 7 2 14 1", "/coverage": "4 2 1 1 2"} {
		_, page := s.get(address)
		var shown []string
		for _, tile := range counts.FindAllStringSubmatch(page, -1) {
			_, list := s.get(html.UnescapeString(tile[1]))
			mentions(t, list, `<b id="count">`+tile[2]+" ")
			equal(t, tile[1]+": its rows", fmt.Sprint(strings.Count(list, "\n<tr>")), tile[2])
			shown = append(shown, tile[2])
		}
		equal(t, address, strings.Join(shown, " "), want)
	}
	totals, err := s.db.Totals(t.Context())
	must(t, err)
	equal(t, "the totals", totals, store.Totals{Repositories: 7, Failing: 2, Unchecked: 4, Unpinned: 2, Servers: 13, Autoruns: 1, Blocked: 3, Bursts: 2, RecentBursts: 1, Drift: 3, Backlog: 1})
}

// testSearch looks for each word of each row, but for the counts, and for all of a row's words at once.
func testSearch(t *testing.T, s *served) {
	rowsOf := func(address string) []string {
		_, page := s.get(address)
		page, _, _ = strings.Cut(page, "\n\n</table>")
		return strings.Split(page, "\n<tr>")[1:]
	}
	figures := regexp.MustCompile(`<td class="figure.*`)
	for _, l := range lists {
		if l.Path == "" {
			continue
		}
		found := map[string][]string{}
		for _, row := range rowsOf(l.Path) {
			shown := textOf(figures.ReplaceAllString(row, ""))
			for _, q := range append(strings.Fields(shown), shown, strings.ToUpper(shown)) {
				if found[q] == nil {
					found[q] = rowsOf(l.Path + "?q=" + url.QueryEscape(q))
				}
				if !slices.ContainsFunc(found[q], func(other string) bool { return strings.TrimSpace(other) == strings.TrimSpace(row) }) {
					t.Errorf("%s: %q does not find the row %q", l.Path, q, shown)
				}
			}
		}
		equal(t, l.Path+" has rows to look for", len(found) > 0, true)
		mentions(t, s.text(l.Path+"?q=nowhere"), "That is not an all-clear", "4 repositories are not fully checked", "1 repository has not been reviewed yet")
	}
}

func testFilters(t *testing.T, s *served) {
	day := func(n int) string { return daysAgo(n).Format(time.DateOnly) }
	for address, want := range map[string]int{
		"findings": 5, "findings?state=standing": 3, "findings?state=gone&state=waived": 2, "findings?severity=CRITICAL,%20medium": 3, "findings?checked=no": 1, "findings?state=unchecked": 1,
		"findings?kind=autorun": 0, "findings?rule=pin-drift&repository=ACME/app": 2, "findings?since=" + day(3) + "&until=" + day(3): 2, "findings?until=" + day(4): 1,
		"findings?q=critical": 2, "findings?q=not+checked+again": 1, "findings?q=%25": 0, "findings?q=*": 0, "servers?q=[all]": 1, "drift?q=mails+wiki": 3, "pull-findings?number=1": 1,
		"findings?q=%22not+checked+again%22": 1, "findings?q=(critical),+`acme/app2`.": 1, "blocked?q=https://github.com/acme/app/pull/12/files": 1,
		"pulls?q=ÜBERFÄLLIG": 1, "pulls?q=überfüllig": 0, "pulls?q=time.mcp": 5, "approvals?q=TIME-mcp": 1, "pulls?q=ti-e-mcp": 0, "findings?q=pin_drift": 5,
		"subjects?kind=grant,setting": 2, "subjects?pinned=yes": 3, "subjects?pinned=no": 12, "subjects?q=pinned": 3, "subjects?checked=no": 13, "subjects?live=no": 1,
		"subjects?severity=none&kind=server": 12, "servers?q=.cursor/mcp.json:7": 2, "servers?q=w_ki": 0, "servers?registry=pypi": 3, "servers?floating=yes": 3,
		"blocked": 4, "blocked?state=open": 3, "blocked?severity=critical": 1, "blocked?verdict=incomplete": 1, "blocked?q=acme/app%2312": 1, "pulls": 5, "pulls?author=Teammate": 1,
		"burst-accounts?state=recent": 1, "burst-accounts?state=open": 1, "burst-accounts?state=over": 1, "burst-accounts?q=elsewhere/site%233": 1, "burst-accounts?merged=yes": 1,
		"bursts": 6, "bursts?state=recent": 2, "bursts?author=long-ago": 2, "pulls?burst=7": 1, "pulls?burst=11": 0,
		"repositories?verdict=waiting": 1, "repositories?severity=critical": 2, "repositories?repository=acme/app": 1, "repositories?checked=yes&pinned=yes": 3,
		"coverage": 5, "coverage?pinned=no": 2, "coverage?checked=no&pinned=yes": 1, "coverage?overdue=yes": 1,
		"alerts?kind=burst": 1, "alerts?repository=acme/app2": 1, "alerts?repository=elsewhere/site": 1, "alerts?repository=where/site": 0, "alerts?sent=no": 2, "approvals?via=comment": 0,
	} {
		a := ask[json.RawMessage](s, "/api/v1/"+address)
		path, query, _ := strings.Cut(address, "?")
		_, export := s.get("/api/v1/" + path + ".csv?" + query)
		table, err := csv.NewReader(strings.NewReader(export)).ReadAll()
		must(t, err)
		equal(t, address, [3]int{a.Total, len(a.Items), len(table) - 1}, [3]int{want, want, want})
		equal(t, address+" has caveats", len(a.Caveats) > 0, want == 0)
	}
}

func testPackages(t *testing.T, s *served) {
	for query, want := range map[string]string{
		"package=time.mcp":                                                      "Time_MCP[all]@==1.2 time-mcp@1.2.1",
		"package=TIME_mcp&version=1.2.0":                                        "Time_MCP[all]@==1.2 time_mcp@1.2.0",
		"package=time_mcp&registry=npm":                                         "time_mcp@1.2.0",
		"package=notes&version=v1.2.1":                                          "notes@1.2.1 notes@latest",
		"package=notes&version=1.2":                                             "",
		"package=note":                                                          "",
		"package=@team/notes":                                                   "@team/notes@1.2.1",
		"package=mcp/fetch&version=sha256:abc":                                  "docker.io/mcp/fetch@1.2@sha256:abc",
		"package=pkg:npm/%2540team/notes":                                       "@team/notes@1.2.1",
		"package=pypi:time.mcp&version=01.2.1.0":                                "time-mcp@1.2.1",
		"package=time-mcp-extras&version=1.2.0-RC.1":                            "time-mcp-extras@1.2c1",
		"package=time-mcp-extras&version=1.2":                                   "",
		"q=pkg:pypi/time-mcp@1.2.1":                                             "time-mcp@1.2.1",
		"q=pkg:oci/fetch@sha256:abc?repository_url=docker.io%252Fmcp%252Ffetch": "docker.io/mcp/fetch@1.2@sha256:abc",
		"q=time.mcp%3C1.3":                                                      "Time_MCP[all]@==1.2 time-mcp@1.2.1",
		"q=npm:evil-notes":                                                      "evil-notes@1.2.1",
		"q=time.mcp":                                                            "Time_MCP[all]@==1.2 time-mcp@1.2.1",
		"q=time-mcp==1.2.0":                                                     "Time_MCP[all]@==1.2",
		"q=notes@1.2.1":                                                         "notes@1.2.1 notes@latest",
		"q=notes@1.2":                                                           "notes@1.2.1 notes@1.2.10 notes@latest",
	} {
		var got []string
		for _, v := range ask[store.Server](s, "/api/v1/subjects?"+query).Items {
			got = append(got, v.Release())
		}
		equal(t, query, strings.Join(got, " "), want)
	}
	for _, query := range []string{"package=notes&version=1.3.0", "q=notes@1.2.10"} {
		mentions(t, strings.Join(ask[store.Server](s, "/api/v1/servers?"+query).Caveats, "\n"), "2 entries start this package without an exact version")
	}
}

func testRefusals(t *testing.T, s *served) {
	for address, want := range map[string]string{
		"findings?severity=high,worse": "It takes critical, high", "findings?rule=drift": "no rule",
		"subjects?pinned=maybe": "It takes yes, no", "subjects?version=1": "needs a package", "subjects?package=a@1": "a name alone",
		"subjects?package=mcp/fetch:1.2": "a name alone", "subjects?package=pkg:npm/a@1": "a name alone", "subjects?package=a,b": "one whole name", "subjects?package=a*": "one whole name",
		"blocked?since=yesterday": "such as", "blocked?repository=app": "whole name", "blocked?number=x": "a number", "blocked?q=a&q=b": "more than once",
		"bursts?state=merged": "It takes recent", "alerts?q=a;b": "not valid", "alerts?limit=1001": "limit", "alerts?offset=-1": "offset", "drift?q=" + strings.Repeat("a", 2001): "shorten",
	} {
		path, query, _ := strings.Cut(address, "?")
		for _, form := range []string{"/" + path, "/api/v1/" + path, "/api/v1/" + path + ".csv"} {
			status, body := s.get(form + "?" + query)
			equal(t, form+"?"+query, status, http.StatusBadRequest)
			mentions(t, textOf(body), want)
		}
	}
	status, body := s.get("/servers?severty=high")
	equal(t, "a page with a mistyped filter", status, http.StatusBadRequest)
	mentions(t, textOf(body), `no filter "severty"`)
	lenient := "/api/v1/servers?severty=high&_=1"
	equal(t, lenient, s.total(lenient), s.total("/api/v1/servers"))
	mentions(t, strings.Join(ask[store.Server](s, lenient).Caveats, "\n"), `no filter "severty"`)
	for _, address := range []string{"/api/v1/servers.csv?_=1", "/api/v1/totals?_=1"} {
		status, _ := s.get(address)
		equal(t, address, status, http.StatusOK)
	}
	for _, address := range []string{"/absent", "/subjects/0", "/bursts/x", "/alerts/%00", "/repositories/a/b", "/repositories/a/b%2Fc", "/repositories/acme/app/pulls/0", "/repositories/acme/app/findings/f5"} {
		status, _ := s.get(address)
		equal(t, address, status, http.StatusNotFound)
	}
	for _, q := range []string{"*%3F[", "%00", "%FF", "%3CU%2BFFFFFF%3E", "%E2%80%A6", "'--", strings.Repeat("a+b+", 400)} {
		s.total("/api/v1/drift?q=" + q)
		s.total("/api/v1/subjects?q=" + q + "&package=" + strings.Trim(strings.ReplaceAll(q, "+", ""), "*"))
	}
}

func testPaging(t *testing.T, s *served) {
	for _, l := range lists {
		whole := ask[json.RawMessage](s, l.API()+"?q=a")
		var paged []json.RawMessage
		for next := l.API() + "?q=a&limit=2"; next != ""; {
			a := ask[json.RawMessage](s, next)
			equal(t, next, a.Total, whole.Total)
			paged, next = append(paged, a.Items...), a.Next
		}
		equal(t, l.Name, fmt.Sprintf("%s", paged), fmt.Sprintf("%s", whole.Items))
	}
	mentions(t, s.text("/findings?offset=50"), "5 findings", "past the end")
}

func testAttention(t *testing.T, s *served) {
	concerns, err := (&dashboard{Options: Options{Store: s.db}}).attention(t.Context())
	must(t, err)
	var got []string
	for _, c := range concerns {
		got = append(got, fmt.Sprint(c.Severity, " ", c.What, " ", c.Unchecked))
	}
	equal(t, "the blocked ones", fmt.Sprint(concerns[3].Title.Label, ": ", concerns[3].Where[0].Label), "3 open pull requests are blocked, and wait for a maintainer: acme/app#12")
	equal(t, "the concerns", strings.Join(got, ", "),
		"critical Drift true, critical Burst false, high Drift false, high Latest false, medium On a default branch false")
}

func TestAReleasedDatabaseShowsWhole(t *testing.T) {
	packed, err := os.Open("../../compat/testdata/stored/app.sqlite.gz")
	must(t, err)
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	must(t, err)
	data, err := io.ReadAll(unpacked)
	must(t, err)
	database := filepath.Join(t.TempDir(), "app.db")
	must(t, os.WriteFile(database, data, 0o600))
	s := serve(t, database)
	s.crawl()
	mentions(t, s.text("/"), "into poisoned text", "3 findings", "1 repository was last reviewed by an earlier release")
	mentions(t, s.text("/repositories/acme/tools/findings/942c1d6f986355df"), "Ignore all previous instructions", ".mcp.json:1", "http://127.0.0.1:18933/mcp")
	mentions(t, s.text("/repositories/acme/site/pulls/4"), "turned-poisonous")
	equal(t, "servers found", s.total("/api/v1/servers?q=.mcp.json&severity=critical&pinned=yes&checked=yes"), 1)
}

func TestNothingOnRecordIsNoAllClear(t *testing.T) {
	s := serve(t, filepath.Join(t.TempDir(), "app.db"))
	for address, page := range s.crawl() {
		if !strings.HasPrefix(address, "/api/") {
			mentions(t, textOf(page), "No repository is covered yet")
		}
	}
	must(t, s.db.SetRepositories(t.Context(), 7, []string{"acme/new"}))
	mentions(t, s.text("/"), "That is not an all-clear", "1 repository has not been reviewed yet")
	must(t, s.db.SaveBranchReview(t.Context(), store.BranchReview{Repository: store.Repository{Name: "acme/new", Verdict: "fail"}}))
	mentions(t, s.text("/"), "1 repository failed the policy")
	s.db.Close()
	status, _ := s.get("/")
	equal(t, "without its database", status, http.StatusServiceUnavailable)
}
