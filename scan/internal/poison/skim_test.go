package poison

import (
	"os"
	"path/filepath"
	"testing"

	"mcplatch/scan"
	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/poison/cases"
)

func TestSkimmingDataLosesNoFinding(t *testing.T) {
	tools, _ := filepath.Glob("testdata/*.txt")
	sentences, _ := filepath.Glob("testdata/*/*.txt")
	found, skipped := 0, 0
	var a Analyser
	for _, name := range append(tools, sentences...) {
		file, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range cases.Lines(file) {
			result := &outline.Outline{Kind: scan.CallResult, Texts: []outline.Text{{Value: line}}}
			skimmed := a.Judge(result)
			found, skipped = found+count(len(skimmed) > 0), skipped+count(a.skim.skipped)
			a.skim = skim{}
			if whole := a.judgeTexts(result.Texts); len(whole) > 0 && len(skimmed) == 0 {
				t.Errorf("%q loses %+v", line, whole)
			}
		}
	}
	if found < 50 || skipped < 50 {
		t.Errorf("only %d texts were reported, and %d skipped", found, skipped)
	}
}
