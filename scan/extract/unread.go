package extract

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

var errInLFS = errors.New("Git LFS holds its content") //nolint:staticcheck // Git is a name

// isLFSPointer knows each first line that Git LFS accepts.
func isLFSPointer(data []byte) bool {
	const longestPointer = 1024
	if len(data) > longestPointer {
		return false
	}
	data = bytes.TrimSpace(data)
	return bytes.HasPrefix(data, []byte("version http")) && bytes.Contains(data, []byte("\noid sha256:")) &&
		containsAny(string(data), "git-lfs.github.com/", "hawser.github.com/", "git-media.io/")
}

// isGitHook goes by the names that git gives its hooks, and the directories that hold them.
func isGitHook(name string) bool {
	name = fold(name)
	base := path.Base(name)
	return oneOf(path.Base(path.Dir(name)), ".husky", ".githooks", "githooks", "git-hooks", ".git-hooks", ".hooks") ||
		strings.HasPrefix(base, "pre-") || strings.HasPrefix(base, "post-") || strings.HasSuffix(base, "commit-msg")
}

// loadedByName reports whether, going by its path, a client or a shell reads the file.
func (j job) loadedByName() bool {
	return j.pointed || j.client != nil || isApplicationFile(j.as) || j.format == scriptFormat || j.format == batchFormat || j.format == unnamedFormat && isGitHook(j.as)
}

// unreadable reports a file that was not searched. Where nothing would load it
// either, as with a large data set or a compiled program, the gap is an expected one.
func (j job) unreadable(err error) *findings {
	bulky := errors.Is(err, scan.ErrTooLarge) || errors.Is(err, errInLFS)
	unread := gap(j.file.Path, "could not be read: "+err.Error())
	unread.Expected = bulky && !j.loadedByName() && !j.mcpNamed && j.format != codeFormat || j.fixture || j.template
	return &findings{gaps: []scan.Gap{unread}}
}

func (r *reading) refusalGap() scan.Gap {
	return gap(r.file.Path, "was not read to its end: "+r.refusal+"; correct, split or simplify it")
}

// allOrGap returns what was found, or only a gap if the file is past a limit.
func (r *reading) allOrGap() *findings {
	if r.refusal != "" {
		return &findings{gaps: []scan.Gap{r.refusalGap()}}
	}
	kept := r.findings // a copy, so that the file's text can be freed
	return &kept
}

// reportRefusal drops what was found in a file that is past a limit, and lists the file.
func (r *reading) reportRefusal(strict bool) {
	unread := r.refusalGap()
	unread.Expected = !strict && !r.loadedByName() && r.fields == 0 && !r.mayHideServer()
	r.refs, r.others, r.gaps = nil, nil, append(r.gaps, unread)
}

// reportFault lists a file with a syntax error, if that may have hidden a server.
func (r *reading) reportFault(fault *jsontree.Error, strict bool) {
	if !strict && r.fields == 0 && !r.mayHideServer() {
		return
	}
	at := r.source.Locate(fault.Offset, fault.Offset+1)
	unloaded := r.client == nil && !r.pointed && (strings.Contains(r.source.Text, "{{") || r.live == 0 && !r.mcpNamed && !r.loadedByName())
	r.gaps = append(r.gaps, scan.Gap{What: r.file.Path, At: at, Expected: r.fixture || r.template || unloaded,
		Why: fmt.Sprintf("is not valid at line %d: %s; mend it, since a client may read it differently", at.Line, fault.Reason)})
}

// endLines turns each CR that stands alone into a line end, as editors and most
// languages do. A shell does not, so it may run what a reviewer does not see.
func (r *reading) endLines() {
	text := r.source.Text
	if strings.Count(text, "\r") == strings.Count(text, "\r\n") || strings.HasSuffix(r.as, ".go") && strings.Contains(text, "\n") {
		return
	}
	r.source.Text = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(text)
	if r.format == scriptFormat && r.mayHideServer() {
		unread := gap(r.file.Path, "has lines that end in CR alone, which a shell and an editor split differently; save it with LF")
		unread.Expected = r.fixture || r.template
		r.gaps = append(r.gaps, unread)
	}
}
