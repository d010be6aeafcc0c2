package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"mcplatch/cmd/internal/app/sqldb"
	"mcplatch/scan"
)

// A Server is one use of a subject, of any kind, on a default branch. Its JSON is the API's.
type Server struct {
	Endpoint   string    `json:"endpoint"` // the URL or command, else the value or file
	Repository string    `json:"repository"`
	Name       string    `json:"name"`
	Kind       scan.Kind `json:"kind"`
	File       string    `json:"file"`
	Line       int       `json:"line"`
	Live       bool      `json:"live"`
	Pinned     bool      `json:"pinned"`
	Probed     bool      `json:"probed"`
	Severity   string    `json:"severity"` // of its worst finding, if it has one
	Finding    string    `json:"finding"`
	FindingID  string    `json:"finding_id"`

	SubjectKind string `json:"subject_kind"` // server, autorun, instruction, grant or setting
	SubjectID   string `json:"subject_id"`   // the store sets it, to [Server.Subject]
	Identity    string `json:"identity"`
	Remote      bool   `json:"-"` // Endpoint is a URL
	// Checked is true if the last review read all of it: for a server, its definitions too.
	Checked      bool      `json:"checked"`
	WhyUnchecked string    `json:"why_unchecked"`
	First        time.Time `json:"first_seen,omitzero"`

	// These are empty unless it starts a package. The version is as written.
	Registry string `json:"registry"`
	Package  string `json:"package"`
	Version  string `json:"version"`
	// Resolved and Digests, which are separated by spaces, are what a registry said, if one was asked.
	Resolved string `json:"resolved_version"`
	Digests  string `json:"-"`
}

// Subject returns the id that all uses of the same thing share. Servers and autoruns go by what they
// start, whatever they are called. Instructions go by their text, and settings by key and value.
func (v Server) Subject() string {
	parts := []string{cmp.Or(v.SubjectKind, scan.ServerSubject.String()), sqldb.Storable(v.Endpoint)}
	switch scan.SubjectKind(v.SubjectKind) {
	case scan.InstructionSubject:
		parts[1] = cmp.Or(v.Identity, parts[1])
	case scan.GrantSubject, scan.SettingSubject:
		parts = append(parts, sqldb.Storable(v.Name))
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:12])
}

// Unpinned is true of a loaded server or autorun without a pin. Other kinds need none.
func (v Server) Unpinned() bool {
	return v.Live && !v.Pinned && (v.SubjectKind == scan.ServerSubject.String() || v.SubjectKind == scan.AutorunSubject.String())
}

// Unchecked is true of a loaded subject that the last review could not read in full.
func (v Server) Unchecked() bool { return v.Live && !v.Checked }

const serverColumns = "endpoint, repository, name, kind, file, line, live, pinned, probed, severity, finding, finding_id, subject_kind, subject_id, " +
	"identity, remote, checked, why_unchecked, first_at, registry, package, version, resolved, digests"

func (v *Server) fields() []any {
	return []any{
		&v.Endpoint, &v.Repository, &v.Name, &v.Kind, &v.File, &v.Line, &v.Live, &v.Pinned, &v.Probed, &v.Severity, &v.Finding, &v.FindingID, &v.SubjectKind, &v.SubjectID,
		&v.Identity, &v.Remote, &v.Checked, &v.WhyUnchecked, sqldb.FromMillis(&v.First), &v.Registry, &v.Package, &v.Version, &v.Resolved, &v.Digests,
	}
}

var insertServer = func() string {
	const columns = serverColumns + ", ordinal, sort_key, rank, package_key, version_keys, floating, search"
	return "INSERT INTO servers (" + columns + ") VALUES (" + placeholders(columns) + ")"
}()

func saveSubjects(t *sqldb.Tx, repository string, subjects []Server) {
	t.Exec("DELETE FROM servers WHERE repository = $1", repository)
	subjects = slices.SortedStableFunc(slices.Values(subjects), func(a, b Server) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	for i, v := range subjects {
		v.SubjectKind, v.SubjectID = cmp.Or(v.SubjectKind, scan.ServerSubject.String()), v.Subject()
		rank, _ := scan.ParseSeverity(v.Severity) // zero without a finding
		// Bytes sort alike in every database, and quickly: by kind, the loaded ones first, by endpoint.
		sortKey := fmt.Appendf(nil, "%.3s%t%s\x00%.8s", v.SubjectKind, !v.Live, clip(v.Endpoint, 80), v.SubjectID)
		t.Exec(insertServer,
			v.Endpoint, repository, v.Name, string(v.Kind), v.File, v.Line, v.Live, v.Pinned, v.Probed, v.Severity, v.Finding, v.FindingID, v.SubjectKind, v.SubjectID,
			v.Identity, v.Remote, v.Checked, v.WhyUnchecked, v.First, clip(v.Registry, 20), v.Package, v.Version, v.Resolved, v.Digests,
			i, sortKey, int(rank), packageKey(v.Registry, v.Package), v.versionKeys(), v.Floating(),
			searchText(fmt.Sprintf("%s:%d", clip(v.File, 400), v.Line), v.Endpoint, clip(v.Name, 200), v.Release(), packageKey(v.Registry, v.Package), v.Finding, string(v.Kind)))
	}
}

// Release returns NAME@VERSION as the entry has them, or nothing if it starts no package.
func (v Server) Release() string {
	if v.Version == "" {
		return v.Package
	}
	return v.Package + "@" + v.Version
}

var bySubject = byText("subject", "Subject", "", "subject_id = %s")

// Subjects lists the uses of every kind of subject, kind by kind and endpoint by endpoint, the loaded ones first.
var Subjects = List[Server]{
	table: "servers", key: "repository, ordinal", columns: serverColumns, fields: (*Server).fields,
	order: "sort_key, repository, ordinal", ascending: true,
	filters: append([]Filter{
		byKind, bySeverity(hasRank, noSeverity),
		yesOrNo("pinned", "Pinned", shown("pinned", "pinned"), shown("unpinned", "live AND NOT pinned AND subject_kind IN ('server', 'autorun')")),
		yesOrNo("checked", "Checked", shown("checked", "checked"), shown("not checked", "live AND NOT checked")),
		yesOrNo("live", "Loaded", shown("loaded", "live"), shown("not loaded", "NOT live")),
		byPackage, byVersion,
		{Name: "registry", Label: "Registry", Choices: append(oneOf("", "", "registry", "npm", "pypi", "oci", "git").Choices,
			Choice{"other", "other", "registry NOT IN ('', 'npm', 'pypi', 'oci', 'git')"})},
		yesOrNo("floating", "Floating version", shown("floating", "floating"), shown("exact", "package_key <> '' AND NOT floating")),
		byRepository("repository = %s"), bySubject,
	}, byDay("First seen", "first_at")...),
	search: search{folded: []string{"repository", "search"}, times: []string{"first_at"}, refine: searchPackages},
}

// Servers is [Subjects] of that kind alone.
var Servers = func() List[Server] {
	l := Subjects.narrowed("subject_kind = 'server'", "kind")
	l.search.labels = []Choice{shown("server", "TRUE")}
	return l
}()

// A Reach says how widely a subject is loaded.
type Reach struct {
	Repositories, Uses, Unpinned, Unchecked int
	First                                   time.Time
}

// Reach is zero for a subject that no default branch loads.
func (s *Store) Reach(ctx context.Context, subject string) (Reach, error) {
	return sqldb.First(sqldb.Query(ctx, s.db.Reader, func(r *Reach) []any {
		return []any{&r.Repositories, &r.Uses, &r.Unpinned, &r.Unchecked, sqldb.FromMillis(&r.First)}
	}, `SELECT COUNT(DISTINCT repository), COUNT(*), COUNT(*) FILTER (WHERE NOT pinned AND subject_kind IN ('server', 'autorun')),
		COUNT(*) FILTER (WHERE NOT checked), COALESCE(MIN(first_at), 0) FROM servers WHERE subject_id = $1 AND live`, subject))
}
