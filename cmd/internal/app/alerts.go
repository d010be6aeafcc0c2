package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/store"
	"mcplatch/forge"
	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

// gatheringTime is the longest that an alert waits to learn which other repositories it is about.
const gatheringTime = 30 * time.Second

// errGathering puts off sending an alert.
var errGathering = errors.New("the alert waits for the reviews of other repositories")

// raise sends an alert, unless its topic has come up within the quiet time.
func (a *App) raise(ctx context.Context, topic string, quiet time.Duration, message alert.Alert) error {
	fresh, err := a.store.Raise(ctx, topic, quiet, message, a.sinkNames())
	if fresh {
		a.logAlert(message)
	}
	return err
}

func (a *App) sinkNames() (names []string) {
	for _, sink := range a.config.Sinks {
		names = append(names, sink.Name())
	}
	return names
}

func (a *App) logAlert(message alert.Alert) {
	a.metrics.alerts.WithLabelValues(message.Kind).Inc()
	a.log.Warn("alert", "kind", message.Kind, "subject", message.Subject, "summary", message.Summary)
}

func (a *App) sendAlert(ctx context.Context, task queue.Task) error {
	awaits, err := a.store.AwaitsPlaces(ctx, task.Alert)
	if err != nil {
		return err
	}
	stored, err := a.store.Alert(ctx, task.Alert)
	if err != nil || stored.ID == "" || slices.Contains(stored.SentTo, task.Sink) {
		return err
	}
	if awaits && stored.Kind != pushedAutorun && time.Since(stored.Time) < gatheringTime {
		return errors.Join(errGathering, &forge.LimitError{Until: time.Now()}) // the queue tries again within a second
	}
	i := slices.IndexFunc(a.config.Sinks, func(sink *alert.Sink) bool { return sink.Name() == task.Sink })
	if i < 0 {
		return fmt.Errorf("this replica has no %s address for alerts", task.Sink)
	}
	if err := a.config.Sinks[i].Send(ctx, stored.Alert); err != nil {
		return err
	}
	return a.store.MarkSent(ctx, task.Alert, task.Sink)
}

const pushedAutorun, criticalFinding, dangerousContent = "pushed-autorun", "critical-finding", "dangerous-content"

// alertKind says why a finding on a default branch needs a person; empty if it does not.
func alertKind(f scan.Finding, report *scan.Report) string {
	// A server's own entry is for the dashboard, unless the finding is critical.
	inEntry := slices.ContainsFunc(report.Servers, func(s scan.ReportedServer) bool { return s.Identity == f.Identity && s.At.File == f.At.File })
	switch {
	case f.Waived != "" || f.Severity < scan.High:
		return ""
	case f.Rule == ruleid.PushedAutorun:
		return pushedAutorun
	case f.Category == scan.CategoryDrift:
		return "drift"
	case aboutPackage(f):
		return "package"
	case f.Severity == scan.Critical:
		return criticalFinding
	case !inEntry && (f.Category == scan.CategoryConfig || f.Category == scan.CategoryPoisoning):
		return dangerousContent
	}
	return ""
}

func aboutContent(kind string) bool { return kind == criticalFinding || kind == dangerousContent }

// A pushedCommit is a commit that brought autoruns without a pull request.
type pushedCommit struct {
	id       string
	autoruns int
	danger   scan.Finding // the worst about their content
}

// pushedCommits returns the commit of each pushed autorun, by its identity.
func pushedCommits(result judgement) map[string]*pushedCommit {
	pushed, byID := map[string]*pushedCommit{}, map[string]*pushedCommit{}
	if result.Evidence == nil {
		return nil
	}
	commits := map[string]string{}
	for subject, commit := range result.Evidence.Pushed {
		commits[subject.Identity] = commit
	}
	for _, f := range result.Report.Findings {
		if id := commits[f.Other.Identity]; alertKind(f, result.Report) == pushedAutorun {
			byID[id] = cmp.Or(byID[id], &pushedCommit{id: id})
			byID[id].autoruns++
			pushed[f.Other.Identity] = byID[id]
		}
	}
	for _, f := range result.Report.Findings {
		if commit := pushed[f.Other.Identity]; commit != nil && aboutContent(alertKind(f, result.Report)) && f.Severity > commit.danger.Severity {
			commit.danger = f
		}
	}
	return pushed
}

// told completes the finding about one of a commit's autoruns, so that it tells of them all.
func (c *pushedCommit) told(f scan.Finding) scan.Finding {
	if c.autoruns > 1 {
		f.Message += ", along with " + text.Plural(c.autoruns-1, "more autorun")
	}
	if c.danger.Rule != "" {
		f.Severity, f.Message = max(f.Severity, c.danger.Severity), f.Message+"; "+c.danger.Message
	}
	return f
}

// alertFindings reports once for each subject, however many of an installation's
// repositories use it. A push is reported for each commit and repository, as each has to undo it.
func (r *review) alertFindings(ctx context.Context, result judgement, earlier []store.Finding) (err error) {
	alerted, subjects := map[[2]string]bool{}, indexSubjects(subjectsOf(result))
	pushed := pushedCommits(result)
	for _, f := range result.Report.Findings {
		kind, subject, shared, apart := alertKind(f, result.Report), f.Subject(), subjects.first(f), ""
		commit, topic := pushed[subject.Identity], cmp.Or(subject.Identity, f.ID)
		if aboutContent(kind) && commit != nil {
			continue // the alert of the push tells of it
		}
		if kind == pushedAutorun && commit != nil {
			f, topic = commit.told(f), commit.id
			shared, apart = store.Server{}, " "+strings.ToLower(r.task.Repository)+" "+commit.danger.Rule
		} else if f.Rule == ruleid.PinUnreadable {
			apart = " " + f.Rule // or an outage would silence the change that comes after it
		}
		about := [2]string{topic, apart}
		if kind == "" || alerted[about] {
			continue
		}
		alerted[about] = true
		raised, fresh, failure := r.store.RaiseFinding(ctx, store.FindingAlert{
			Topic: fmt.Sprint(kind, " ", r.task.Installation, " ", f.Severity, " ", about[0], apart),
			// The quiet time is longer than the time between reviews, so a standing finding alerts once.
			Quiet: 2 * max(routineInterval, r.config.Reprobe),
			Kind:  kind, Severity: f.Severity, Installation: r.task.Installation, Shared: shared, Describe: describePlaces,
			Recurs: !stoodBefore(f, result.sightings[subject.Identity].Pin, earlier),
			Place:  store.AlertPlace{Repository: r.task.Repository, Finding: f.ID, Subject: subject.Name, Message: f.Message, File: f.At.File, Line: f.At.Line},
		}, r.sinkNames())
		if err = errors.Join(err, failure); fresh {
			r.logAlert(raised)
		}
	}
	return err
}

// stoodBefore reports whether the finding, or one like it about the same subject and pin, stood
// at the last review. A server that keeps changing then alerts once, until somebody deals with it.
func stoodBefore(f scan.Finding, pin string, earlier []store.Finding) bool {
	return slices.ContainsFunc(earlier, func(old store.Finding) bool {
		alike := old.Identity == f.Subject().Identity && old.Category == f.Category && old.Proof.Pin == pin
		return old.Stands() && (old.ID == f.ID || old.StandIn() || alike)
	})
}

// describePlaces names a few repositories in the summary, and gives each a line of the details.
func describePlaces(places store.AlertPlaces) alert.Alert {
	const named = 5
	var names, details []string
	for _, p := range places.First {
		if p.Finding == "" {
			details = append(details, fmt.Sprintf("%s: %s uses it too, and has not shown this so far", p.Repository, p.File))
			continue
		}
		names, details = append(names, p.Repository), append(details, fmt.Sprintf("%s: %s:%d", p.Repository, p.File, p.Line))
	}
	if places.Found > named {
		names = append(names[:named], text.Plural(places.Found-named, "more repository"))
	}
	if more := places.Found + places.Exposed - len(details); more > 0 {
		details = append(details, "and "+text.Plural(more, "more repository")+", which the dashboard lists")
	}
	where := names[len(names)-1]
	if len(names) > 1 {
		where = strings.Join(names[:len(names)-1], ", ") + " and " + where
	}
	summary := fmt.Sprintf("In %s, %s.", where, places.First[0].Message)
	if places.Exposed > 0 {
		summary += " It is also used in " + text.Plural(places.Exposed, "other repository") + "."
	}
	return alert.Alert{Subject: places.First[0].Subject, Summary: text.Line(summary, 500), Details: details}
}
