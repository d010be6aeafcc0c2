package ruleid

// The rules about a package's version, which need no registry.
const (
	VersionDowngrade = "version-downgrade"
	VersionLoosened  = "version-loosened"
)

// The rules about what registries and the advisory service say.
const (
	MaliciousPackage  = "malicious-package"
	ReplacedPackage   = "replaced-package"
	MovedRelease      = "moved-release"
	SevereAdvisory    = "severe-advisory"
	ModerateAdvisory  = "moderate-advisory"
	MinorAdvisory     = "minor-advisory"
	MissingRelease    = "missing-release"
	YankedRelease     = "yanked-release"
	DeprecatedRelease = "deprecated-release"
	YoungRelease      = "young-release"
	NewInstallScript  = "new-install-script"
	LostProvenance    = "lost-provenance"
	NewPublisher      = "new-publisher"
)
