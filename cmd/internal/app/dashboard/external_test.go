//go:build external && unix

package dashboard

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"mcplatch/cmd/internal/app/pgtest"
	"mcplatch/cmd/internal/app/store"
	"mcplatch/cmd/internal/cyclonedx/cyclonedxtest"
	"mcplatch/scan"
)

func TestExternalPostgreSQL(t *testing.T) {
	cluster := pgtest.Start(t)
	runCases(t, cluster.NewDatabase(""))

	t.Run("the longest texts fit the indexes", func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		long := func(n int) string { // nothing that PostgreSQL could compress
			runes := make([]rune, n)
			for i := range runes {
				runes[i] = 0x20000 + random.Int32N(0xA000)
			}
			return string(runes)
		}
		v := packageUse(long(100), long(500), long(200))
		v.Name, v.File, v.Endpoint, v.Finding, v.Resolved = long(3000), long(3000), long(500), long(3000), long(200)
		name := fmt.Sprintf("%039d/%0100d", random.Int64(), random.Int64())
		s := serve(t, cluster.NewDatabase(""))
		must(t, s.db.SaveBranchReview(t.Context(), store.BranchReview{
			Repository: store.Repository{Name: name}, Servers: []store.Server{v}, Findings: []store.Finding{changed(v, "f1", scan.High, store.Standing, daysAgo(0))},
		}))
		equal(t, "rows", s.total("/api/v1/subjects")+s.total("/api/v1/findings"), 2)
	})
}

func TestExternalTheBillIsValid(t *testing.T) {
	s := serve(t, filepath.Join(t.TempDir(), "app.db"))
	_, empty := s.get("/api/v1/subjects.cdx.json")
	fill(t, s.db)
	_, whole := s.get("/api/v1/subjects.cdx.json")
	_, some := s.get("/api/v1/servers.cdx.json?repository=acme/app")
	for _, bill := range []string{empty, whole, some} {
		must(t, cyclonedxtest.Validate(t, []byte(bill)))
	}
	mentions(t, whole, "pkg:pypi/time-mcp@1.2.1", "pkg:npm/%40team/notes@1.2.1", `in acme/app2:.cursor/mcp.json:7`, "acme/new: it has not been reviewed yet", `"incomplete"`)
	mentions(t, some, "https://wiki.example/mcp", "left out by the filter")
}
