package extract

import (
	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// An extractor finds the subjects of one kind. It takes whole files, parsed
// configs, or both. [Read] does the walking, and follows links.
type extractor struct {
	kind scan.SubjectKind
	// claims says by path alone whether a file may declare one, and file then reads it.
	claims func(name string, f form) bool
	file   func(*repository, job) *findings
	// config is shown each config, so that one is parsed only once for all kinds.
	config func(view, *jsontree.Node)
}

// extractors is a function because reading a config leads back to the table.
func extractors() []extractor {
	return []extractor{
		{kind: scan.ServerSubject, claims: mayNameServer, file: (*repository).readText, config: view.servers},
		{kind: scan.AutorunSubject, claims: isRunFile, file: (*repository).readRunFile, config: view.autoruns},
		{kind: scan.GrantSubject, claims: isDotenv, file: (*repository).readDotenv, config: view.grants},
		{kind: scan.GrantSubject, claims: isSubagentPage, file: (*repository).readSubagentPage},
		{kind: scan.SettingSubject, config: view.otherSettings},
	}
}

func mayNameServer(name string, f form) bool { return f.format != unreadFormat && !isPackageLock(name) }

// claimed reports whether any extractor reads such a file.
func claimed(name string, f form) bool {
	for _, e := range extractors() {
		if e.claims != nil && e.claims(name, f) {
			return true
		}
	}
	return false
}

// readFile hands a regular file to each extractor that claims it.
func (r *repository) readFile(j job) *findings {
	var all findings
	for _, e := range extractors() {
		// A config that points at a file decides how it is read, whatever its name.
		if e.claims != nil && (e.claims(j.as, j.form) || j.pointed && e.kind == scan.ServerSubject) {
			all.add(e.file(r, j))
		}
	}
	r.wakeLaunchers(&all)
	if isDormant(j, &all) {
		all.dormant = append(all.dormant, j.file)
	}
	return &all
}

// document shows a parsed document to each extractor.
func (v view) document(root *jsontree.Node) {
	if root == nil {
		return
	}
	root = v.manifest(root)
	for _, e := range extractors() {
		if e.config != nil {
			e.config(v, root)
		}
	}
}
