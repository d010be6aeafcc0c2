package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcplatch/cmd/internal/app/sqldb"
	"mcplatch/scan"
	"mcplatch/scan/render"
	"mcplatch/scan/rules"
	"mcplatch/scan/text"
)

// FindingState says whether a finding still holds.
type FindingState string

// The states of a finding. The first two stand.
const (
	Standing FindingState = "standing"
	// Unchecked is for one that the last review could neither see nor rule out.
	Unchecked FindingState = "unchecked"
	Waived    FindingState = "waived"
	Gone      FindingState = "gone"
)

// A Finding is one on a default branch or in a pull request. Its JSON is the API's.
type Finding struct {
	Repository string        `json:"repository"`
	Number     int           `json:"number,omitempty"` // of its pull request
	ID         string        `json:"id"`
	Rule       string        `json:"rule"`
	Category   scan.Category `json:"category"`
	Severity   scan.Severity `json:"severity"`
	Blocking   bool          `json:"blocking"`
	State      FindingState  `json:"state"`
	Standing   bool          `json:"standing"` // the store sets it, from State
	Note       string        `json:"note"`     // why it is in that state, unless it was just seen
	First      time.Time     `json:"first_seen"`
	Last       time.Time     `json:"last_seen"`

	SubjectKind string `json:"subject_kind"`
	SubjectID   string `json:"subject_id"`
	Server      string `json:"server"` // the name of its subject, of whatever kind
	Message     string `json:"message"`
	Before      string `json:"before"`
	After       string `json:"after"`
	FindingDetail
}

// FindingDetail is what no filter reads.
type FindingDetail struct {
	Endpoint string `json:"endpoint"`
	Identity string `json:"identity"`
	Tool     string `json:"tool"`
	Commit   string `json:"commit"` // in which it was last seen
	File     string `json:"file"`
	Line     int    `json:"line"`
	Source   string `json:"source"`
	Evidence string `json:"evidence"`
	Fix      string `json:"fix"`
	// BeforeSpans and AfterSpans are the two texts around their changes.
	BeforeSpans []render.Span `json:"before_spans,omitempty"`
	AfterSpans  []render.Span `json:"after_spans,omitempty"`
	Proof       Proof         `json:"-"`
}

// A Proof says what it takes to see that a finding is gone, beyond reading its file.
type Proof struct {
	Registry bool   `json:"registry,omitempty"` // asking about its package
	Probe    bool   `json:"probe,omitempty"`    // reading its server's definitions
	Depth    int    `json:"depth,omitempty"`    // in a probe that goes this far
	Pin      string `json:"pin,omitempty"`      // or a pin other than this one
}

const maxFindingText = 2000

// Shortened bounds the texts of a finding. Long ones are cut around what changed in them.
func Shortened(f scan.Finding) scan.Finding {
	before, after := f.Before, f.After
	if text.Truncate(before, maxFindingText) != before || text.Truncate(after, maxFindingText) != after {
		was, is := render.Sides(before, after)
		f.Before, f.After = unmarked(was), unmarked(is)
	}
	if f.Evidence == after {
		f.Evidence = f.After
	}
	f.At.Source, f.Evidence = "", text.Truncate(f.Evidence, maxFindingText)
	return f
}

func unmarked(spans []render.Span) string {
	var out strings.Builder
	for _, span := range spans {
		out.WriteString(span.Text)
	}
	return out.String()
}

// FindingOf returns the record of a finding that was just reported. Its subject is zero if it has none.
func FindingOf(f scan.Finding, subject Server, commit string, now time.Time) Finding {
	short := Shortened(f)
	record := Finding{
		ID: f.ID, Rule: f.Rule, Category: f.Category, Severity: f.Severity, Blocking: f.Blocking, State: Standing, Standing: f.Waived == "", Note: f.Waived,
		First: now, Last: now, Server: f.Subject().Name, Message: f.Message, Before: short.Before, After: short.After,
		FindingDetail: FindingDetail{
			Identity: f.Subject().Identity, Tool: f.Tool, Commit: commit, File: f.At.File, Line: f.At.Line,
			Source: text.Truncate(f.At.Source, maxFindingText), Evidence: short.Evidence, Fix: f.Fix,
		},
	}
	if f.Waived != "" {
		record.State = Waived
	}
	if f.Before != f.After {
		record.BeforeSpans, record.AfterSpans = render.Sides(f.Before, f.After)
	}
	if f.Subject().Identity != "" {
		record.SubjectKind = f.Subject().Kind.String()
	}
	if subject.Endpoint != "" {
		record.SubjectID, record.Endpoint = subject.Subject(), subject.Endpoint
	}
	return record
}

// A storedDetail adds what the API leaves out.
type storedDetail struct {
	*FindingDetail
	Proof *Proof `json:"proof"`
}

const findingColumns = "repository, number, finding, rule, category, rank, blocking, state, note, first_at, last_at, " +
	"subject_kind, subject_id, subject, message, text_before, text_after, detail"

func (f *Finding) fields() []any {
	return []any{
		&f.Repository, &f.Number, &f.ID, &f.Rule, &f.Category, &f.Severity, &f.Blocking, textColumn(func(state []byte) error {
			f.State = FindingState(state)
			f.Standing = f.Stands()
			return nil
		}), &f.Note, sqldb.FromMillis(&f.First), sqldb.FromMillis(&f.Last),
		&f.SubjectKind, &f.SubjectID, &f.Server, &f.Message, &f.Before, &f.After, sqldb.FromJSON(&storedDetail{&f.FindingDetail, &f.Proof}),
	}
}

// Stands reports whether the finding still counts.
func (f Finding) Stands() bool { return f.State == Standing || f.State == Unchecked }

// Place returns FILE:LINE, or as much of that as there is.
func (f Finding) Place() string {
	if f.Line <= 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

// upsertFinding keeps the time at which a finding was first seen.
var upsertFinding = func() string {
	const columns = findingColumns + ", settled, search"
	var updates []string
	for _, column := range strings.Split(columns, ", ")[3:] {
		if column != "first_at" {
			updates = append(updates, column+" = excluded."+column)
		}
	}
	return "INSERT INTO findings (" + columns + ") VALUES (" + placeholders(columns) + ") ON CONFLICT (repository, number, finding) DO UPDATE SET " + strings.Join(updates, ", ")
}()

func saveFindings(t *sqldb.Tx, repository string, number int, findings []Finding) {
	for _, f := range findings {
		t.Exec(upsertFinding, repository, number, f.ID, f.Rule, string(f.Category), int(f.Severity), f.Blocking, string(f.State), f.Note, f.First, f.Last,
			f.SubjectKind, f.SubjectID, f.Server, f.Message, f.Before, f.After, sqldb.Encode(storedDetail{&f.FindingDetail, &f.Proof}),
			!f.Stands(), searchText(clip(f.Message, 700), clip(f.Place(), 400), f.Rule, f.ID, clip(f.Server, 200), f.Endpoint))
	}
}

// SavePullFindings replaces a pull request's findings. Unless the review was whole, those that it
// lacks stand as not checked again.
func (s *Store) SavePullFindings(ctx context.Context, repository string, number int, findings []Finding, whole bool) error {
	state, note := Gone, "the last review of the pull request does not report it"
	if !whole {
		state, note = Unchecked, "the last review of the pull request could not check everything"
	}
	return sqldb.Transact(ctx, s.db.Writer, func(t *sqldb.Tx) {
		t.Exec("UPDATE findings SET state = $3, note = $4, settled = $5 WHERE repository = $1 AND number = $2 AND (NOT settled OR $5 AND state = 'waived')",
			key(repository), number, string(state), note, whole)
		saveFindings(t, key(repository), number, findings)
	})
}

// byRule takes the ids of this release's rules.
func byRule() Filter {
	return Filter{Name: "rule", Label: "Rule", Input: "text", Example: "turned-poisonous", match: func(q *query, id string) (string, error) {
		if id = strings.ToLower(id); !slices.ContainsFunc(rules.All(), func(r scan.Rule) bool { return r.ID == id }) {
			return "", badSelection("There is no rule %q. docs/rules.md lists them.", clip(id, 50))
		}
		return "rule = " + q.bind(id), nil
	}}
}

// eitherWay holds for every finding. It lets a database go straight to the ranks that it wants in an index.
const eitherWay = "settled IN (FALSE, TRUE)"

var allFindings = List[Finding]{
	table: "findings", key: "repository, number, finding", columns: findingColumns, fields: (*Finding).fields,
	order: "settled, rank DESC, first_at DESC, repository, number, finding",
	filters: append([]Filter{
		bySeverity(hasRank),
		{Name: "state", Label: "State", Choices: []Choice{
			{"standing", "standing", "settled = FALSE"}, {"unchecked", "not checked again", "state = 'unchecked'"},
			{"waived", "waived", "state = 'waived'"}, {"gone", "gone", "state = 'gone'"},
		}},
		yesOrNo("checked", "Checked again", shown("checked", "state <> 'unchecked'"), shown("not checked again", "state = 'unchecked'")),
		byKind,
		oneOf("category", "Category", "category", "drift", "poisoning", "config", "capability", "approval", "burst"),
		yesOrNo("blocking", "Blocking", shown("blocking", "blocking"), shown("not blocking", "NOT blocking")),
		byRule(), byRepository("repository = %s"), bySubject, byText("id", "Id", "", "finding = %s"),
	}, byDay("First seen", "first_at")...),
	search: search{folded: []string{"repository", "search"}, times: []string{"first_at"}, refine: anySpellingIn("search")},
}

var (
	// Findings lists those on default branches: what stands first, and the worst and newest of that.
	Findings = allFindings.narrowed("number = 0")

	// Drift is the [Findings] that a server no longer offers the definitions that it did.
	Drift = func() List[Finding] {
		l := Findings.narrowed(fmt.Sprintf(eitherWay+" AND rank >= %d AND category = 'drift'", scan.Medium), "category", "kind")
		l.search.texts = []string{"text_before", "text_after"}
		return l
	}()

	// PullFindings lists those in pull requests.
	PullFindings = func() List[Finding] {
		l := allFindings.narrowed("number > 0")
		l.filters, l.search.folded = append(l.filters, byNumber("number", "Pull request", "number = %s")), []string{"search", pullName}
		return l
	}()
)
