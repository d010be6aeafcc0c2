package store

import (
	"context"
	"fmt"
	"time"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/sqldb"
	"mcplatch/scan"
)

// An AlertPlace is a repository that an alert is about.
type AlertPlace struct {
	Repository string
	Finding    string // empty if the repository uses the subject and has not shown the fault so far
	Subject    string
	Message    string
	File       string
	Line       int
}

// AlertPlaces are the first of an alert's places by name, those with a finding before the others, and how many there are of each.
type AlertPlaces struct {
	First          []AlertPlace
	Found, Exposed int
}

// A FindingAlert is raised for a finding on a default branch.
type FindingAlert struct {
	Topic    string
	Quiet    time.Duration
	Kind     string
	Severity scan.Severity
	Place    AlertPlace
	// Recurs is set if nothing like the finding stood at the last review. If the topic's alert was
	// about another finding in this repository, that has been dealt with, and this one gets its own.
	Recurs bool
	// Shared, if set, is the subject. Its other uses in the installation are named too, and judged again.
	Installation int64
	Shared       Server
	// Describe writes the alert's subject, summary and details.
	Describe func(AlertPlaces) alert.Alert
}

const (
	// describedPlaces bounds an alert's details.
	describedPlaces = 200
	// Any more repositories wait for their next scheduled review, so as not to hold up other installations.
	judgedAtOnce = 100
)

// RaiseFinding is [Store.Raise] for an alert that gathers places. Its text follows from the set of
// those alone, so it does not depend on the order of the reviews.
func (s *Store) RaiseFinding(ctx context.Context, f FindingAlert, sinks []string) (raised alert.Alert, fresh bool, err error) {
	p := f.Place
	p.Repository = key(p.Repository)
	err = sqldb.Transact(ctx, s.db.Writer, func(t *sqldb.Tx) {
		if f.Recurs {
			t.Exec(`DELETE FROM topics WHERE topic = $1 AND EXISTS (SELECT 1 FROM alert_places
				WHERE alert_places.alert = topics.alert AND repository = $2 AND finding NOT IN ('', $3))`, f.Topic, p.Repository, p.Finding)
		}
		var id string
		id, fresh = s.raiseIn(t, f.Topic, f.Quiet, alert.Alert{Kind: f.Kind, Severity: f.Severity}, sinks)
		first := !sqldb.OneIn[bool](t, "SELECT TRUE FROM alert_places WHERE alert = $1 LIMIT 1", id)
		if t.Exec(`INSERT INTO alert_places VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (alert, repository)
			DO UPDATE SET finding = $3, subject = $4, message = $5, file = $6, line = $7 WHERE alert_places.finding <> $3`,
			id, p.Repository, p.Finding, p.Subject, p.Message, p.File, p.Line) == 0 {
			return
		}
		if first && f.Shared.Identity != "" {
			t.Exec(`INSERT INTO alert_places SELECT CAST($1 AS TEXT), repository, '', '', '', MIN(file), 0 FROM servers WHERE subject_id = $2 AND live AND identity IN ('', $3)
				AND repository <> $4 AND (SELECT installation FROM repositories WHERE repositories.name = repository) = $5 GROUP BY repository`,
				id, f.Shared.Subject(), f.Shared.Identity, p.Repository, f.Installation)
			s.Queue.WantIn(t, sqldb.AllIn(t, func(task *queue.Task) []any {
				task.Kind, task.Installation = queue.Inventory, f.Installation
				return []any{&task.Repository}
			}, "SELECT repository FROM alert_places WHERE alert = $1 AND finding = '' ORDER BY repository LIMIT $2", id, judgedAtOnce))
		}
		raised = f.Describe(placesIn(t, id))
		describeAlert(t, id, raised)
	})
	raised.Kind = f.Kind
	return raised, fresh && err == nil, err
}

const placeColumns = "repository, finding, subject, message, file, line"

func (p *AlertPlace) fields() []any {
	return []any{&p.Repository, &p.Finding, &p.Subject, &p.Message, &p.File, &p.Line}
}

func placesIn(t *sqldb.Tx, id string) (places AlertPlaces) {
	for condition, count := range map[string]*int{"finding <> ''": &places.Found, "finding = ''": &places.Exposed} {
		*count = sqldb.OneIn[int](t, "SELECT COUNT(*) FROM alert_places WHERE alert = $1 AND "+condition, id)
	}
	places.First = sqldb.AllIn(t, (*AlertPlace).fields, "SELECT "+placeColumns+" FROM alert_places WHERE alert = $1 ORDER BY "+Places.order+" LIMIT $2", id, describedPlaces)
	return places
}

// AwaitsPlaces reports whether reviews are to come that may add to an alert's places: of a repository
// that uses its subject, or of one in the same installation that has never been read.
func (s *Store) AwaitsPlaces(ctx context.Context, id string) (bool, error) {
	return sqldb.One[bool](ctx, s.db.Reader, `SELECT TRUE FROM alerts WHERE id = $1 AND (
		EXISTS (SELECT 1 FROM alert_places JOIN repositories ON name = repository WHERE alert = $1 AND checked_at < raised_at) OR
		EXISTS (SELECT 1 FROM repositories WHERE verdict = '' AND installation =
			(SELECT installation FROM alert_places JOIN repositories ON name = repository WHERE alert = $1 LIMIT 1)))`, id)
}

// Places lists all of an alert's.
var Places = List[AlertPlace]{
	table: "alert_places", columns: placeColumns, fields: (*AlertPlace).fields, order: "finding = '', repository",
	filters: []Filter{byAlert("alert", "alert = %s")},
}

func byAlert(name, where string) Filter {
	return Filter{Name: name, Label: "Alert", match: func(q *query, id string) (string, error) { return fmt.Sprintf(where, q.bind(id)), nil }}
}

// Alerts lists alerts, the latest first.
var Alerts = List[Alert]{
	table: "alerts", key: "id", columns: alertColumns, fields: (*Alert).fields, order: "raised_at DESC, id",
	filters: append([]Filter{
		oneOf("kind", "Kind", "kind", "burst", "shared-endpoint", "drift", "package", "critical-finding", "dangerous-content", "pushed-autorun"),
		bySeverity(func(severity scan.Severity) string { return "severity = '" + severity.String() + "'" }),
		yesOrNo("sent", "Sent", shown("sent", "sent_to <> ''"), shown("not sent", "sent_to = ''")),
		byAlertedRepository(), byAlert("id", "id = %s"), byText("about", "About", "", "LOWER(subject) = %s"),
	}, byDay("Raised", "raised_at")...),
	search: search{texts: []string{"kind || ' ' || subject || ' ' || summary || sent_to"}, lists: []string{"details"}, times: []string{"raised_at"}},
}

// byAlertedRepository also reads the details, since only alerts about findings have places.
func byAlertedRepository() Filter {
	f := byRepository("id IN (SELECT alert FROM alert_places WHERE repository = %s)")
	inPlaces := f.match
	f.match = func(q *query, name string) (string, error) {
		condition, err := inPlaces(q, name)
		for _, start := range detailStarts(name) {
			condition = anyOf(condition, q.likeAnyCase("details", "%"+literal(start)+"%"))
		}
		return condition, err
	}
	return f
}

// detailStarts returns the ways in which a line of an alert's stored details begins with a repository.
func detailStarts(repository string) []string {
	return []string{`"` + repository + "#", `"MERGED: ` + repository + "#", `"` + repository + ":"}
}
