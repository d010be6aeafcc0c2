package action

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"mcplatch/scan"
)

func TestAnnotationEscapes(t *testing.T) {
	var log strings.Builder
	runner{log: &log}.annotate(annotation{levelError, "a: b", []string{"50%0A", "", "x\ny"}, scan.Location{File: "a,b", Line: 3}})
	equal(t, "command", log.String(), `::error title=a%3A b,file=a%2Cb,line=3::50%250A%0Ax\ny`+"\n")
}

func TestOutputOfSeveralLines(t *testing.T) {
	name := filepath.Join(t.TempDir(), "output")
	if err := (runner{getenv: func(string) string { return name }}).setOutput("a", "x\nverdict=pass"); err != nil {
		t.Fatal(err)
	}
	parts := regexp.MustCompile(`^a<<(\w{20,})\nx\nverdict=pass\n(\w+)\n$`).FindStringSubmatch(read(name))
	if parts == nil || parts[1] != parts[2] {
		t.Errorf("the file holds %q", read(name))
	}
}

func FuzzAnnotationIsOneCommand(f *testing.F) {
	f.Add(hostile)
	f.Add(strings.Repeat("é", 5000))
	f.Fuzz(func(t *testing.T, foreign string) {
		var log strings.Builder
		runner{log: &log}.annotate(annotation{levelNotice, foreign, []string{foreign}, scan.Location{File: "f" + foreign}})
		line := strings.TrimSuffix(log.String(), "\n")
		properties, message, _ := strings.Cut(strings.TrimPrefix(line, "::notice "), "::")
		if strings.ContainsAny(line, "\r\n\x1b") || strings.Contains(line, "##[") || strings.Count(properties, ",") != 1 ||
			utf8.RuneCountInString(strings.ReplaceAll(message, "%25", "%")) > maxMessage {
			t.Errorf("%q", line)
		}
	})
}
