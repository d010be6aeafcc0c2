package artifact

import "mcplatch/scan"

// FitsSandbox reports whether a server is of the sort that the sandbox takes: a
// stdio server from npm or PyPI.
func FitsSandbox(ref scan.Ref) bool {
	pkg := ref.Launch.Package
	return ref.URL == "" && pkg != nil && (pkg.Registry == "npm" || pkg.Registry == "pypi")
}
