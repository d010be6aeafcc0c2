package render

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcplatch/internal/reporttest"
	"mcplatch/policies"
	"mcplatch/scan"
)

func written(t rapid.TB, write func(io.Writer) error) string {
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func asText(t rapid.TB, r *scan.Report, color bool) string {
	return written(t, func(w io.Writer) error { return Text(w, r, TextOptions{Color: color}) })
}

func asInventory(t rapid.TB, r *scan.Report) string {
	return written(t, func(w io.Writer) error { return Inventory(w, r, TextOptions{}) })
}

func asJSON(t rapid.TB, r *scan.Report) string {
	return written(t, func(w io.Writer) error { return JSON(w, r) })
}

func TestSnapshots(t *testing.T) {
	samples := reporttest.Samples()
	colors := regexp.MustCompile("\x1b\\[[0-9;]+m")
	for name, r := range samples {
		reporttest.Golden(t, name+".txt", asText(t, r, false))
		reporttest.Golden(t, name+".md", Markdown(r, MarkdownOptions{Commit: "3f2a9c1d0e"}))
		if colored := asText(t, r, true); colored == asText(t, r, false) || colors.ReplaceAllString(colored, "") != asText(t, r, false) {
			t.Errorf("%s: colour must add colour and nothing else:\n%s", name, colored)
		}
	}
	reporttest.Golden(t, "sleeper.json", asJSON(t, samples["sleeper"]))
	reporttest.Golden(t, "quiet.json", asJSON(t, samples["quiet"]))
	reporttest.Golden(t, "inventory.txt", asInventory(t, samples["unapproved"]))
	reporttest.Golden(t, "review.md", FindingMarkdown(samples["drift"].Findings[0]))
	reporttest.Golden(t, "rule.txt", written(t, func(w io.Writer) error { return Rule(w, reporttest.Rule()) }))
	reporttest.Golden(t, "rules.md", RulesPage([]scan.Rule{reporttest.Rule()}))
}

func TestFindingsIsTextWithoutItsLastLine(t *testing.T) {
	for _, name := range []string{"quiet", "sleeper"} {
		r := reporttest.Samples()[name]
		got := written(t, func(w io.Writer) error { return Findings(w, r, TextOptions{}) })
		if rest, ok := strings.CutPrefix(asText(t, r, false), got); !ok || strings.Count(rest, "\n") != 1 {
			t.Errorf("%s gave:\n%s", name, got)
		}
	}
}

func TestAPassClaimsOnlyWhatWasRead(t *testing.T) {
	r := &scan.Report{Verdict: scan.Pass, Servers: []scan.ReportedServer{{Name: "a"}}}
	if got := asText(t, r, false); got != "pass: no findings; 1 server found, no tools read\n" {
		t.Errorf("got %q", got)
	}
}

func TestJSONMeetsItsSchema(t *testing.T) {
	validate := reporttest.Validator(t, "../../docs/schemas/report.schema.json")
	samples := reporttest.Samples()
	samples["foreign"] = reporttest.Foreign("", scan.Fail)
	for name, r := range samples {
		if err := validate(asJSON(t, r)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	// Renaming any key must break the schema, or the schema has missed one.
	document := asJSON(t, samples["sleeper"]) + asJSON(t, samples["incomplete"])
	for _, key := range regexp.MustCompile(`"\w+":`).FindAllString(document, -1) {
		renamed := func(name string) error {
			return validate(strings.ReplaceAll(asJSON(t, samples[name]), key, `"other":`))
		}
		if renamed("sleeper") == nil && renamed("incomplete") == nil {
			t.Errorf("the schema does not require %s", key)
		}
	}
}

var approval = regexp.MustCompile(`^\s*/mcplatch approve \w+\s*$`)

func checkInert(t rapid.TB, s string) {
	for _, verdict := range []scan.Verdict{scan.Fail, scan.Pass} {
		r := reporttest.Foreign(s, verdict)
		r.Findings = append(r.Findings, foreignAccounts(s)...)
		for _, out := range []string{asText(t, r, false), asInventory(t, r), asJSON(t, r), WordDiff(s, "a"+s+s, false)} {
			if fault := reporttest.LogFault(out); fault != "" {
				t.Fatalf("%s in:\n%s", fault, out)
			}
		}
		if !json.Valid([]byte(asJSON(t, r))) {
			t.Fatal("invalid JSON")
		}
		markdown := func(s string) string {
			r := reporttest.Foreign(s, verdict)
			r.Findings = append(r.Findings, foreignAccounts(s)...)
			awaiting := &scan.Report{Verdict: scan.Fail, Digest: reporttest.Digest, Offers: []scan.Offer{{Server: s, Tool: s, Description: s}}}
			offers := page{Report: awaiting, minor: mostItems}.offers()
			return Markdown(r, MarkdownOptions{Commit: s, Notices: []string{s}}) + "\n" + offers + "\n" + FindingMarkdown(r.Findings[0])
		}
		out := markdown(s)
		if fault := reporttest.MarkdownFault(out); fault != "" {
			t.Fatalf("%s in:\n%s", fault, out)
		}
		for line := range strings.Lines(out + reporttest.Visible(strings.ReplaceAll(out, "<br>", "\n"))) {
			if approval.MatchString(line) {
				t.Fatalf("a line reads as an approval in:\n%s", out)
			}
		}
		if strings.TrimSpace(s) != "" && reporttest.Shape(out) != reporttest.Shape(markdown("some text")) {
			t.Fatalf("the text changed the structure of:\n%s", out)
		}
	}
}

func TestForeignTextStaysInert(t *testing.T) {
	for _, s := range reporttest.Syntax() {
		checkInert(t, s)
	}
	rapid.Check(t, func(t *rapid.T) { checkInert(t, reporttest.Hostile().Draw(t, "text")) })
}

func FuzzInert(f *testing.F) {
	for _, s := range reporttest.Syntax() {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) { checkInert(t, s) })
}

// crowded is a report with n of everything.
func crowded(n int) *scan.Report {
	samples := reporttest.Samples()
	r, seed := samples["unapproved"], samples["drift"].Findings[0]
	for i := range n {
		f := seed
		f.ID, f.Server, f.After = fmt.Sprint(i), fmt.Sprint("server", i), strings.Repeat(fmt.Sprint("世界 ", i), 40)
		f.Blocking = i%2 == 0
		r.Findings = append(r.Findings, f)
		r.Servers = append(r.Servers, scan.ReportedServer{Name: f.Server})
		r.Unchecked = append(r.Unchecked, scan.Gap{What: f.Server, Why: "needs sign-in", Expected: true})
	}
	return r
}

func TestShorteningKeepsVerdictAndNextStep(t *testing.T) {
	r := crowded(300)
	for limit := 1; limit < 200_000; limit += limit/3 + 1 {
		out := Markdown(r, MarkdownOptions{Limit: limit})
		if len(out) > limit || strings.Count(out, "<details>") != strings.Count(out, "</details>") || strings.Count(out, "```")%2 != 0 {
			t.Fatalf("limit %d gave %d bytes:\n%s", limit, len(out), out)
		}
		if limit >= 100 && !strings.Contains(out, "\n/mcplatch approve "+reporttest.Digest+"\n") {
			t.Errorf("limit %d lost the next step:\n%s", limit, out)
		}
		if limit >= 2000 && (!strings.HasPrefix(out, "### Blocked") || !strings.Contains(out, "nobody has approved") ||
			!strings.Contains(out, "Not checked") || !strings.Contains(out, "Not shown")) {
			t.Errorf("limit %d lost the verdict, the first finding, the gaps or the count of what is left out:\n%s", limit, out)
		}
	}
	small := reporttest.Samples()["sleeper"]
	if whole := Markdown(small, MarkdownOptions{}); Markdown(small, MarkdownOptions{Limit: len(whole)}) != whole {
		t.Error("a report that fits was shortened")
	}
}

func TestSuppressionSnippetLoadsOnceItHasAReason(t *testing.T) {
	r := reporttest.Samples()["sleeper"]
	_, snippet, _ := strings.Cut(Markdown(r, MarkdownOptions{}), "```yaml\n")
	snippet, _, _ = strings.Cut("version: 1\n"+snippet, "```")
	if _, err := policies.Parse("policy", []byte(snippet), nil); err == nil {
		t.Error("the snippet loads without a reason")
	}
	policy, err := policies.Parse("policy", []byte(strings.ReplaceAll(snippet, `""`, "ours")), nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, ok := policy.Suppresses(r.Findings[0].ID, r.Burst.AccountCreated); !ok {
		t.Errorf("the critical finding is not suppressed by:\n%s", snippet)
	}
}

func TestPinCommandIsSafeToPaste(t *testing.T) {
	for _, name := range []string{"a; touch b", "$(id)", "--yes", "a\nb", "a'b"} {
		r := reporttest.Samples()["drift"]
		r.Findings[0].Server = name
		if out := Markdown(r, MarkdownOptions{}); !strings.Contains(out, "```sh\nmcplatch pin\n```") {
			t.Errorf("%q gave:\n%s", name, out)
		}
	}
}

func TestCaretsStandUnderTheRange(t *testing.T) {
	long := strings.Repeat("a", 500)
	for _, c := range []struct {
		source       string
		column, end  int
		line, carets string
	}{
		{"\tx = y", 6, 7, "    x = y", "        ^"},
		{"世界 語e\u0301 z", 4, 7, "世界 語e\u0301 z", "     ^^^"},
		{"\u200b ab\r", 3, 5, "<U+200B> ab", "         ^^"},
		{long + "XY" + long, 501, 503, "…" + long[:30] + "XY" + long[:78] + "…", strings.Repeat(" ", 31) + "^^"},
		{"ab", 2, 99, "ab", " ^"},
		{"ab", 9, 12, "ab", ""},
		{"ab", 0, 0, "ab", ""},
		{`u: "a?k=REDACTED", b`, 4, 60, `u: "a?k=REDACTED", b`, "   ^^^^^^^^^^^^^^"},
		{`k=REDACTED url`, 12, 13, `k=REDACTED url`, ""},
	} {
		if line, carets := excerpt(scan.Location{Source: c.source, Column: c.column, EndColumn: c.end}); line != c.line || carets != c.carets {
			t.Errorf("got\n%s\n%s\nwant\n%s\n%s", line, carets, c.line, c.carets)
		}
	}
}

func TestWordDiff(t *testing.T) {
	for _, c := range [][3]string{
		{"Sends a message.", "Sends every message.", "Sends [-a-] {+every+} message."},
		{"", "New.", "{+New.+}"},
		{"one of two", "three of four", "[-one of two-] {+three of four+}"},
		{"读取文件", "读取密钥文件", "读取{+密钥+}文件"},
		{"a b", "a\n\nb", "a b (only white space differs)"},
		{"a b", "a\u200b b", "[-a-] {+a<U+200B>+} b"},
		{strings.Repeat("w ", 99), strings.Repeat("w ", 99) + "end", "… " + strings.Repeat("w ", contextWords) + "{+end+}"},
	} {
		if got := WordDiff(c[0], c[1], false); got != c[2] {
			t.Errorf("got %q, want %q", got, c[2])
		}
	}
}

func TestHunksRebuildBothTexts(t *testing.T) {
	texts := rapid.SliceOfN(rapid.SampledFrom([]string{"a ", "b ", "c "}), 0, 30)
	rapid.Check(t, func(t *rapid.T) {
		a, b := texts.Draw(t, "before"), texts.Draw(t, "after")
		var was, is []string
		for _, h := range compare(strings.Join(a, ""), strings.Join(b, "")) {
			was, is = slices.Concat(was, h.kept, h.removed), slices.Concat(is, h.kept, h.added)
		}
		if !slices.Equal(was, a) || !slices.Equal(is, b) {
			t.Fatalf("got %q and %q", was, is)
		}
	})
}

func TestPaddingDoesNotHideAChange(t *testing.T) {
	padding := strings.Repeat("filler words ", 5000)
	for _, before := range []string{padding, strings.Repeat("x", 9000), ""} {
		if _, is := sides(before, before+" "+when(before == "", padding)+"the payload", plain, plain); !strings.HasSuffix(is, "the payload") || len(is) > 2*maxChange {
			t.Errorf("got %q", is)
		}
	}
}

func BenchmarkMarkdown(b *testing.B) {
	r := crowded(2000)
	for b.Loop() {
		Markdown(r, MarkdownOptions{Limit: 65000})
	}
}
