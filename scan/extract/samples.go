package extract

import "strings"

// isFixture judges the directories above a file's root. A client's own
// directory is never test data. Nor is a config directly in tests/, where
// people start their clients too.
func isFixture(dirs []string, known bool) bool {
	for i, dir := range dirs {
		switch {
		case strings.HasPrefix(dir, "."):
			return false
		case oneOf(dir, "testdata", "test-data", "test_data", "fixtures", "fixture", "__fixtures__", "test-fixtures", "test_fixtures", "__mocks__", "__snapshots__"):
			return true
		case oneOf(dir, "test", "tests", "__tests__", "spec", "e2e") && (!known || i < len(dirs)-1):
			return true
		}
	}
	return false
}

// isVendored reports whether directories lead into a dependency's own tree, which
// may hold the configs that its authors work with. Nobody starts a client there.
func isVendored(dirs []string) bool {
	for i, dir := range dirs[:max(0, len(dirs)-1)] {
		switch {
		case strings.HasPrefix(dir, "."):
			return false
		case dir == "node_modules", dir == "vendor" && strings.Index(dirs[i+1], ".") > 0: // Go's, by host
			return true
		}
	}
	return false
}

// AmongSamples reports whether a file lies in a folder of samples. A client's
// file is live there too, but only for those who try the sample.
func AmongSamples(name string) bool {
	segments := strings.Split(fold(name), "/")
	return isExample(segments[:len(segments)-1], "", unreadFormat)
}

func isTestCode(base string) bool {
	return containsAny(base, "_test.", ".test.", ".spec.") || strings.HasPrefix(base, "test_") || base == "conftest.py"
}

// isExample knows samples and test helpers by name. It is not asked about the
// files that a client finds by itself, since people do start one among samples.
func isExample(dirs []string, base string, f format) bool {
	for i, dir := range dirs {
		switch {
		case strings.HasPrefix(dir, "."):
			return false
		case i > 0 && oneOf(dirs[i-1], "com", "org", "plugins", "skills", "powers", "extensions"): // a package of Java, or a name
		case namesSample(dir) || oneOf(dir, "cookbook", "cookbooks", "tutorial", "tutorials", "snippets", "mocks", "benchmarks"),
			f == codeFormat && oneOf(dir, "readme", "docs_src"):
			return true
		}
	}
	return (f == codeFormat || f == scriptFormat || f == batchFormat) && namesSample(base[:max(strings.LastIndexByte(base, '.'), 0)])
}

// namesSample goes by a name's first and last word, as in test-utils or client_example.
func namesSample(name string) bool {
	first, last := name, name
	for i := range len(name) {
		if c := name[i]; c == '-' || c == '_' || c == '.' {
			first, last = first[:min(i, len(first))], name[i+1:]
		}
	}
	return isSampleWord(first) || isSampleWord(last)
}

func isSampleWord(word string) bool {
	switch word {
	case "example", "examples", "sample", "samples", "demo", "demos", "e2e",
		"test", "tests", "testing", "testutil", "testutils", "testhelper", "testhelpers", "testkit":
		return true
	}
	return false
}
