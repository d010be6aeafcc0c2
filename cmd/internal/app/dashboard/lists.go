package dashboard

import (
	"context"
	"iter"
	"net/url"

	"mcplatch/cmd/internal/app/store"
)

// A list is shown as a page, as JSON and as CSV, with the same filters.
type list struct {
	Name         string // in the API
	Path         string // of its page, if it has one
	Title, About string
	Noun         string // for one row
	Table        string // the template of its rows
	Empty        string // what no rows mean, when no filter is set
	Inventory    bool   // its rows are subjects
	source
}

// API is the path of its JSON.
func (l *list) API() string { return "/api/v1/" + l.Name }

// address is that of its page with some filters.
func (l *list) address(selection store.Selection) string { return l.Path + encoded(selection) }

func encoded(selection store.Selection) string {
	query := url.Values{}
	for name, value := range selection {
		if value != "" {
			query.Set(name, value)
		}
	}
	return either(len(query) == 0, "", "?"+query.Encode())
}

// A source is a [store.List] of any type.
type source interface {
	store.Counter
	Filters() []store.Filter
	Check(*store.Store, store.Selection) error
	rows(ctx context.Context, db *store.Store, selection store.Selection, offset, limit int) (rows, error)
	table(context.Context, *store.Store, store.Selection) iter.Seq2[[]string, error]
}

// rows are some of a list's, as its template and its JSON take them.
type rows struct {
	Table        string
	Items        any // a slice
	Shown, Total int
	More         string // the address of the rest, for an excerpt
	Commit       string // at which files are linked, for the rows of one repository
}

type typed[T any] struct {
	store.List[T]
	columns []column[T]
}

func (s typed[T]) rows(ctx context.Context, db *store.Store, selection store.Selection, offset, limit int) (rows, error) {
	p, err := s.Page(ctx, db, selection, offset, limit)
	return rows{Items: append([]T{}, p.Rows...), Shown: len(p.Rows), Total: p.Total}, err
}

var (
	findings = &list{
		Name: "findings", Path: "/findings", Title: "Findings", Noun: "finding", Table: "findings", source: typed[store.Finding]{store.Findings, findingColumns},
		About: "What the rules report on default branches, worst first.", Empty: "No finding is on record.",
	}
	drift = &list{
		Name: "drift", Path: "/drift", Title: "Drift", Noun: "finding", Table: "drift", source: typed[store.Finding]{store.Drift, driftColumns},
		About: "Servers on default branches whose definitions have changed. Drift stands until it is seen to revert, or the server is pinned again or removed.",
		Empty: "No drift has been seen.",
	}
	blocked = &list{
		Name: "blocked", Path: "/blocked", Title: "Blocked", Noun: "pull request", Table: "pulls", source: typed[store.Pull]{store.Blocked, pullColumns},
		About: "Pull requests whose check does not pass, or did not when they were closed.", Empty: "No blocked pull request is on record.",
	}
	bursts = &list{
		Name: "burst-accounts", Path: "/bursts", Title: "Bursts", Noun: "account", Table: "bursts", source: typed[store.BurstAccount]{store.BurstAccounts, accountColumns},
		About: "Accounts that added servers or autoruns to many repositories at once, yours or anyone's.", Empty: "No burst is on record.",
	}
	alerts = &list{
		Name: "alerts", Path: "/alerts", Title: "Alerts", Noun: "alert", Table: "alerts", source: typed[store.Alert]{store.Alerts, alertColumns},
		About: "What needed a person, and where that was sent.", Empty: "No alert is on record.",
	}
	servers = &list{
		Name: "servers", Path: "/servers", Title: "Servers", Noun: "entry", Table: "subjects", Inventory: true, source: typed[store.Server]{store.Servers, serverColumns},
		About: "Which MCP servers are used where, on default branches.", Empty: "No server has been found.",
	}
	subjects = &list{
		Name: "subjects", Path: "/subjects", Title: "Subjects", Noun: "entry", Table: "subjects", Inventory: true, source: typed[store.Server]{store.Subjects, subjectColumns},
		About: "All that default branches hand to an agent: servers, autoruns, instructions, grants and settings.", Empty: "Nothing has been found.",
	}
	repositories = &list{
		Name: "repositories", Path: "/repositories", Title: "Repositories", Noun: "repository", Table: "repositories", source: typed[store.Repository]{store.Repositories, repositoryColumns},
		About: "The last review of each default branch, worst first.", Empty: "No repository is listed.",
	}
	coverage = &list{
		Name: "coverage", Path: "/coverage", Title: "Coverage", Noun: "repository", Table: "coverage", source: typed[store.Repository]{store.Coverage, repositoryColumns},
		About: "Repositories with something that is not pinned, or was not checked. Drift there would go unseen.", Empty: "No repository is known to lack a pin or a check.",
	}
	pulls = &list{
		Name: "pulls", Path: "/pulls", Title: "Pull requests", Noun: "pull request", Table: "pulls", source: typed[store.Pull]{store.Pulls, pullColumns},
		About: "Those that change something for agents, whatever their verdict.", Empty: "No such pull request is on record.",
	}
	approvals = &list{
		Name: "approvals", Path: "/approvals", Title: "Approvals", Noun: "approval", Table: "approvals", source: typed[store.Approval]{store.Approvals, approvalColumns},
		About: "Who approved what, by button or by comment. Pins are in git's history.", Empty: "No approval is on record.",
	}
	pullFindings = &list{
		Name: "pull-findings", Path: "/pull-findings", Title: "Findings in pull requests", Noun: "finding", Table: "findings", source: typed[store.Finding]{store.PullFindings, findingColumns},
		About: "What the rules reported about pull requests, open or not.", Empty: "No finding is on record.",
	}
	timelines = &list{Name: "bursts", source: typed[store.BurstPull]{store.Bursts, timelineColumns}}

	lists = []*list{findings, drift, blocked, bursts, alerts, servers, subjects, repositories, coverage, pulls, approvals, pullFindings, timelines}

	navigation = []struct {
		Title string
		Lists []*list
	}{
		{"Act", []*list{findings, drift, blocked, bursts, alerts}},
		{"Inventory", []*list{servers, subjects, repositories, coverage}},
		{"History", []*list{pulls, approvals}},
	}
)
