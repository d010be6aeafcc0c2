package forge

import (
	"context"
	"slices"
)

// A Ledger is a [Conversation] on a host where others can rewrite or delete mcplatch's comment.
// What one run hands to the next is then kept in notes, and the comment is never believed.
type Ledger interface {
	// Notes lists, oldest first, texts on a pull request that only their authors can change.
	Notes(ctx context.Context, number int) ([]Comment, error)
	AddNote(ctx context.Context, number int, commit, body string) error
}

const noteText = "mcplatch keeps a record here of what it has found on this pull request. Editing or deleting its report does not clear that.\n"

// readNotes returns the notes that hold mcplatch's memory.
func (p *pullRun) readNotes(ctx context.Context, ledger Ledger) ([]Comment, error) {
	notes, err := ledger.Notes(ctx, p.Pull.Number)
	if err != nil {
		return nil, err
	}
	return p.own(ctx, notes, reportMarker)
}

// saveNote adds a note if the memory holds news. Notes cannot be replaced and people see each
// one, so a burst is noted once, however it grows, and a server once, however it rewords its poison.
func (p *pullRun) saveNote(ctx context.Context) {
	ledger, kept := p.Repository.Conversation.(Ledger)
	if !kept || p.thread.err != nil {
		return
	}
	header, noted := p.thread.memory.header(), p.thread.noted
	fitted, _ := parseMemory(header)
	isNew := func(f keptFinding) bool {
		return !slices.ContainsFunc(noted.Findings, func(other keptFinding) bool {
			return other.Rule == f.Rule && other.Identity == f.Identity && other.Target == f.Target
		})
	}
	if !slices.ContainsFunc(fitted.Findings, isNew) && fitted.Closed == noted.Closed && (len(fitted.Burst) == 0 || len(noted.Burst) > 0) {
		return
	}
	body := header + noteText
	err := createOnce(func() error { return ledger.AddNote(ctx, p.Pull.Number, p.Commit, body) }, func() (bool, error) {
		notes, err := p.readNotes(ctx, ledger)
		return containsBody(notes, body), err
	})
	p.thread.unnoted = !p.reportWrite("record the findings where they cannot be edited", p.needs().Comment, err)
}
