package githubtest

import "strings"

// Delete removes the repository, and frees its name.
func (r *Repo) Delete() {
	defer r.s.lock()()
	delete(r.s.repos, strings.ToLower(r.Name))
}

// Rename renames the repository, or transfers it if the name has another owner. Its old name
// goes on answering until a new repository takes it, as GitHub's redirects do.
func (r *Repo) Rename(name string) {
	defer r.s.lock()()
	if r.s.renamed == nil {
		r.s.renamed = map[string]*Repo{}
	}
	owner, _, _ := strings.Cut(name, "/")
	delete(r.s.repos, strings.ToLower(r.Name))
	r.s.renamed[strings.ToLower(r.Name)] = r
	r.Name, r.owner = name, r.s.user(owner)
	r.s.repos[strings.ToLower(name)] = r
}
