package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/sqldb"
	"mcplatch/forge"
)

// repositoryTables have a column "repository". Their rows follow a repository to its new name.
var repositoryTables = strings.Fields("repository_ids pulls clicks approvals arrivals bursts servers watched_paths read_tips findings alert_places")

// retiredMark joins the name and the id of a repository whose name has gone to another. No
// forge allows it in a name.
const retiredMark = "~"

// Identify records that a name now stands for the repository with an id. Rows under that
// repository's earlier name move to this one, and those of the name's earlier holder move out.
// An id of zero is unknown.
func (s *Store) Identify(ctx context.Context, id int64, name string) error {
	known, err := sqldb.One[int64](ctx, s.db.Reader, "SELECT id FROM repository_ids WHERE repository = $1", key(name))
	if err != nil || id == 0 || known == id {
		return err
	}
	return sqldb.Transact(ctx, s.db.Writer, func(t *sqldb.Tx) {
		lockHost(t)
		s.identify(t, id, key(name))
	})
}

// IdentifyAll is [Store.Identify] for an installation's repositories. It also brings up to date the
// pull requests of any that have been transferred to it, or made private or public.
func (s *Store) IdentifyAll(ctx context.Context, installation int64, listed []forge.RepositoryInfo) error {
	const perTransaction = 200
	// Oldest first, so that a renamed repository has left its name before a new one takes it.
	listed = slices.SortedFunc(slices.Values(listed), func(a, b forge.RepositoryInfo) int { return cmp.Compare(a.ID, b.ID) })
	for some := range slices.Chunk(listed, perTransaction) {
		if err := sqldb.Transact(ctx, s.db.Writer, func(t *sqldb.Tx) {
			lockHost(t)
			for _, repository := range some {
				if repository.ID != 0 {
					s.identify(t, repository.ID, key(repository.Name))
				}
				t.Exec("UPDATE pulls SET installation = $2, private = $3 WHERE repository = $1 AND (installation <> $2 OR private <> $3)",
					key(repository.Name), installation, repository.Private)
			}
		}); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) identify(t *sqldb.Tx, id int64, name string) {
	earlier := sqldb.OneIn[string](t, "SELECT repository FROM repository_ids WHERE id = $1", id)
	if earlier == name {
		return
	}
	// Rows from before ids were kept are taken for this repository's, unless it has some elsewhere.
	if holder := sqldb.OneIn[int64](t, "SELECT id FROM repository_ids WHERE repository = $1", name); holder != 0 || earlier != "" {
		retire(t, name, fmt.Sprint(name, retiredMark, cmp.Or(holder, time.Now().UnixMilli())))
	}
	if earlier == "" {
		t.Exec("INSERT INTO repository_ids VALUES ($1, $2)", name, id)
		return
	}
	rename(t, earlier, name)
	if strings.Contains(earlier, retiredMark) {
		// It was not deleted after all, so its pull requests may be open.
		var tasks []queue.Task
		for _, p := range sqldb.AllIn(t, (*Pull).fields, "SELECT "+pullColumns+" FROM pulls WHERE repository = $1 AND state = 'closed' AND reason <> ''", name) {
			tasks = append(tasks, p.Task())
		}
		s.Queue.WantIn(t, tasks)
	}
}

// retire frees a name. What was under it is kept as history, and counts in bursts.
func retire(t *sqldb.Tx, name, retired string) {
	t.Exec("DELETE FROM repositories WHERE name = $1", name)
	endFindings(t, name, "the repository was deleted")
	t.Exec("UPDATE pulls SET state = 'closed' WHERE repository = $1 AND state = 'open'", name)
	// An alert about the old repository must not hold back one about the new.
	t.Exec("DELETE FROM topics WHERE substr(topic, length(topic) - length(CAST($1 AS TEXT))) = ' ' || $1", name)
	rename(t, name, retired)
}

// rename moves rows to a name that has none.
func rename(t *sqldb.Tx, from, to string) {
	// Other rows refer to this one by name, so it is copied before they move.
	var columns []string
	t.Do(func(ctx context.Context, tx *sql.Tx) error {
		rows, err := tx.QueryContext(ctx, "SELECT * FROM repositories WHERE FALSE")
		if err != nil {
			return err
		}
		defer rows.Close()
		columns, err = rows.Columns()
		return cmp.Or(err, rows.Err())
	})
	others := strings.Join(slices.DeleteFunc(columns, func(column string) bool { return column == "name" }), ", ")
	t.Exec("INSERT INTO repositories (name, "+others+") SELECT CAST($2 AS TEXT), "+others+" FROM repositories WHERE name = $1", from, to)
	for _, table := range repositoryTables {
		t.Exec("UPDATE "+table+" SET repository = $2 WHERE repository = $1", from, to)
	}
	for i, start := range detailStarts(from) {
		t.Exec("UPDATE alerts SET details = REPLACE(details, $1, $2) WHERE details LIKE $3 ESCAPE '!'", start, detailStarts(to)[i], "%"+literal(start)+"%")
	}
	t.Exec("DELETE FROM repositories WHERE name = $1", from)
}
