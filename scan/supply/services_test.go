package supply_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"mcplatch/scan"
	"mcplatch/scan/supply"
)

type interceptor = func(http.ResponseWriter, *http.Request) bool

// answering gives one answer to every request below a path.
func answering(prefix string, status int, body string, header ...string) interceptor {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.URL.Path, prefix) {
			return false
		}
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
		return true
	}
}

func stocked(t testing.TB) *world {
	w := newWorld(t)
	for _, name := range []string{"npm:notes", "pypi:notes", "oci:library/notes"} {
		w.Publish(name, release{Version: "1.0.0"})
	}
	w.Advise(advisory{ID: "A", Package: "npm:notes", Versions: []string{"1.0.0"}, Record: `"database_specific": {"severity": "LOW"}`})
	return w
}

func TestAServiceThatFailsIsAGap(t *testing.T) {
	for path, line := range map[string]string{
		"/notes": "npx notes@1.0.0", "/simple/": "uvx notes==1.0.0", "/v2/": "docker run notes:1.0.0", "/v1/querybatch": "npx notes@1.0.0", "/v1/vulns/": "npx notes@1.0.0",
	} {
		for words, failing := range map[string]interceptor{
			"429 Too Many Requests": answering(path, http.StatusTooManyRequests, "", "Retry-After", "3600"),
			"503":                   answering(path, http.StatusServiceUnavailable, ""),
			"not in its API's":      answering(path, http.StatusOK, "<html>Sign in</html>"),
			"over the limit":        answering(path, http.StatusOK, "{}", "Content-Length", "1000000000"),
			"could not be reached":  answering(path, http.StatusOK, "{", "Content-Length", "10"),
		} {
			t.Run(path+words, func(t *testing.T) {
				t.Parallel()
				w := stocked(t)
				w.Intercept(failing)
				report := w.tree(config(line))
				if expectWords(t, report, words); report.Verdict != scan.Incomplete {
					t.Errorf("the verdict is %s", report.Verdict)
				}
			})
		}
	}
}

func TestOddAnswersOfTheAdvisoryServiceAreNotClean(t *testing.T) {
	for _, odd := range []interceptor{
		answering("/v1/", http.StatusNotFound, ""), answering("/v1/", http.StatusOK, "{}"), answering("/v1/", http.StatusOK, `{"results": [null]}`),
		answering("/v1/", http.StatusOK, `{"results": [{"next_page_token": "again"}]}`),
	} {
		w := stocked(t)
		w.Intercept(odd)
		expect(t, w.tree(config("npx notes@1.0.0")), scan.Incomplete, "")
	}
}

func TestMalwareIsFoundWhileOtherAnswersFail(t *testing.T) {
	w := newWorld(t)
	w.Advise(advisory{ID: "MAL-1", Package: "npm:notes", Versions: []string{"1.0.0"}})
	w.Intercept(func(out http.ResponseWriter, r *http.Request) bool {
		return r.Method == http.MethodGet && answering("/", http.StatusForbidden, "")(out, r)
	})
	expect(t, w.tree(config("npx notes@1.0.0")), scan.Fail, "malicious-package")
}

func TestABusyServiceIsAskedAgainButNotForEver(t *testing.T) {
	w := stocked(t)
	var asked atomic.Int32
	w.Intercept(func(out http.ResponseWriter, r *http.Request) bool {
		return asked.Add(1) == 1 && answering("/", http.StatusTooManyRequests, "", "Retry-After", "0")(out, r)
	})
	expect(t, w.tree(config("npx notes@1.0.0")), scan.Pass, "minor-advisory")

	w.Requests()
	w.Intercept(answering("/p", http.StatusTooManyRequests, "", "Retry-After", "3600"))
	w.checked(many(w, 100))
	if n := strings.Count(strings.Join(w.Requests(), "\n"), "GET /p"); n > 16 {
		t.Errorf("%d requests, though only 16 can be under way when it says to stop", n)
	}
}

func TestLargeRepliesAreReadAndEndlessOnesAreNot(t *testing.T) {
	w := stocked(t)
	w.Intercept(answering("/notes", http.StatusOK, `{"readme": "`+strings.Repeat("a", 12<<20)+`", "versions": {"1.0.0": {}}}`))
	expect(t, w.tree(config("npx notes@1.0.0")), scan.Pass, "minor-advisory")

	var member bytes.Buffer
	packer := gzip.NewWriter(&member)
	must(packer.Write(bytes.Repeat([]byte(" "), 1<<20)))
	_ = packer.Close() // it writes to memory
	w.Intercept(answering("/notes", http.StatusOK, strings.Repeat(member.String(), 1000), "Content-Encoding", "gzip"))
	expectWords(t, w.tree(config("npx notes@1.0.0")), "over the limit of 64 MiB")
}

func TestOnlyTheOperatorsAddressMayBeLocal(t *testing.T) {
	var reached atomic.Bool
	local := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer local.Close()
	w := stocked(t)
	blocked := func(line string) {
		t.Helper()
		if expectWords(t, w.tree(config(line)), "is a local or private address"); reached.Load() {
			t.Fatalf("%s reached it", line)
		}
	}
	w.Intercept(answering("/notes", http.StatusFound, "", "Location", local.URL))
	blocked("npx notes@1.0.0")
	w.Intercept(answering("/v2/", http.StatusUnauthorized, "", "WWW-Authenticate", `Bearer realm="`+local.URL+`"`))
	blocked("docker run notes:1.0.0")

	w.overrides.Registries, w.overrides.Advisories = []string{"npm=" + local.URL}, local.URL
	inside := "docker run " + strings.TrimPrefix(local.URL, "http://") + "/notes:1.0.0"
	blocked(inside)
	expect(t, w.tree(config(inside)), scan.Pass, "") // a company's own registry is an expected gap
}

func TestAChangeCannotSteerARequest(t *testing.T) {
	w := stocked(t)
	for _, line := range []string{"npx @a/../../-/whoami@1.0.0", "npx notes?a=b@1.0.0", "npx notes@${VERSION}", "uvx a%2f..==1", "docker run a/../../token:1", "docker run notes:1?a"} {
		expectWords(t, w.tree(config(line)), "not one that a registry could be asked for")
	}
	if requests := w.Requests(); requests != nil {
		t.Errorf("it asked %v", requests)
	}
}

func TestTheOperatorsPasswordStaysOutOfReports(t *testing.T) {
	w := stocked(t)
	w.overrides.Registries = []string{"npm=" + strings.Replace(w.NPM, "//", "//reader:hunter2@", 1)}
	var sent atomic.Bool
	w.Intercept(func(out http.ResponseWriter, r *http.Request) bool {
		if _, password, _ := r.BasicAuth(); password == "hunter2" {
			sent.Store(true)
		}
		return answering("/notes", http.StatusFound, "", "Location", "/notes")(out, r)
	})
	if text := said(w.tree(config("npx notes@1.0.0"))); !sent.Load() || strings.Contains(text, "reader") || !strings.Contains(text, "redirects too often") {
		t.Errorf("sent: %v\n%s", sent.Load(), text)
	}
}

func TestImages(t *testing.T) {
	w := stocked(t)
	digest := w.checked(config("docker run notes:1.0.0"))[0].Supply.Pinned().Digests[0]
	for _, name := range []string{"docker.io/notes@", "index.docker.io/library/notes:1.0.0@"} {
		expect(t, w.tree(config("docker run "+name+digest)), scan.Pass, "")
	}
	expect(t, w.tree(config("docker run notes:1.0.0@sha256:"+strings.Repeat("0", 64))), scan.Pass, "missing-release")

	w.Publish("oci:library/notes", release{Version: "1.0.0", Bare: true})
	if hashed := w.checked(config("docker run notes:1.0.0"))[0].Supply.Pinned().Digests[0]; hashed != digest {
		t.Errorf("without the header it is %s, and with it %s", hashed, digest)
	}
	w.Intercept(answering("/token", http.StatusUnauthorized, ""))
	private := w.tree(config("docker run notes:1.0.0"))
	expect(t, private, scan.Pass, "")
	expectWords(t, private, "private or does not exist")
}

func TestAnIndexWithOnlyTheOlderJSON(t *testing.T) {
	w := newWorld(t)
	older := answering("/pypi/notes/json", http.StatusOK, `{"releases": {"1.0": [{"filename": "notes-1.0-py3-none-any.whl", "digests": {"sha256": "ab"}, "yanked": true}]}}`)
	w.Intercept(func(out http.ResponseWriter, r *http.Request) bool {
		return older(out, r) || answering("/simple/", http.StatusOK, "<html>")(out, r)
	})
	expect(t, w.tree(w.pinned(config("uvx notes==1.0"))), scan.Pass, "yanked-release")
}

// many publishes packages on all three registries, and returns a config that starts them.
func many(w *world, n int) files {
	var lines []string
	for i := range n {
		kind := [][2]string{{"npm:", "npx %s@1.1.0"}, {"npm:", "npx %s"}, {"pypi:", "uvx %s==1.1.0"}, {"oci:library/", "docker run %s:1.1.0"}}[i%4]
		name := fmt.Sprint("p", i)
		w.Publish(kind[0]+name, release{Version: "1.0.0"}, release{Version: "1.1.0"})
		w.Advise(advisory{ID: "A-" + name, Package: kind[0] + name, Versions: []string{"1.1.0"}})
		lines = append(lines, fmt.Sprintf(kind[1], name))
	}
	return config(lines...)
}

func TestRequestsAreSharedBatchedAndCached(t *testing.T) {
	w := stocked(t)
	w.cache = new(supply.Cache)
	tree := config("npx notes@1.0.0", "npx notes", "bunx notes@1", "uvx notes")
	for _, want := range []string{"GET /notes, GET /simple/notes/, GET /v1/vulns/A, POST /v1/querybatch", "GET /notes, GET /simple/notes/, POST /v1/querybatch"} {
		expect(t, w.tree(tree), scan.Pass, "minor-advisory minor-advisory minor-advisory")
		if got := strings.Join(slices.Sorted(slices.Values(w.Requests())), ", "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	w.Publish("npm:notes", release{Version: "1.0.0", Withdrawn: "broken"})
	w.Advise(advisory{ID: "MAL-1", Package: "npm:notes", Versions: []string{"1.0.0"}})
	expect(t, w.tree(config("npx notes")), scan.Fail, "deprecated-release malicious-package minor-advisory")
}

func TestPackagesPastTheCapAreGaps(t *testing.T) {
	w := newWorld(t)
	left := slices.DeleteFunc(w.checked(many(w, 503)), func(s *scan.Subject) bool { return s.Supply.Gaps == nil })
	if len(left) != 3 || left[0].Supply.Gaps[0].Expected {
		t.Errorf("%d packages have gaps", len(left))
	}
}

// BenchmarkHundredPackages has every answer take 50 ms. Three packages in four have an advisory to fetch.
func BenchmarkHundredPackages(b *testing.B) {
	w := newWorld(b)
	tree := many(w, 100)
	w.Intercept(func(http.ResponseWriter, *http.Request) bool {
		time.Sleep(50 * time.Millisecond)
		return false
	})
	for b.Loop() {
		if report := w.tree(tree); report.Verdict != scan.Pass || strings.Count(said(report), "has the advisory") != 75 {
			b.Fatal(said(report))
		}
	}
}
