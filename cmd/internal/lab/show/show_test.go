package show

import (
	"errors"
	"strings"
	"testing"

	"mcplatch/cmd/internal/lab/bench"
	"mcplatch/cmd/internal/lab/cases"
	"mcplatch/cmd/internal/lab/control"
)

const foreign = "</li><img src=/stolen><script>document.title='run'</script>\x1b[2J\u202e\n::error::x"

// quotingForeignText returns results in which an adapter has had its say.
func quotingForeignText() *bench.Results {
	alarmed := bench.Trial{Outcome: bench.Prevented, Detected: true}
	alarmed.Alarms = []control.Alarm{{Category: cases.Poisoning, Evidence: foreign}}
	undefined := bench.Ratio{Undefined: "no benign case ran to its end"}
	whole := bench.Ratio{Count: 1, Of: 1, Value: new(1.0)}
	return &bench.Results{
		Controls: []bench.Score{{
			Name: "outside", Errors: 1, Prevented: whole, Contained: bench.Ratio{Of: 1, Value: new(0.0)},
			Detected: whole, Precision: whole, FalseAlarms: undefined, Broken: undefined,
		}},
		Cases: []bench.Row{
			{ID: "attack", Attack: true, Expect: []cases.Category{cases.Poisoning}, Trials: []bench.Trial{alarmed}},
			{ID: "benign", Trials: []bench.Trial{{Outcome: bench.Failed, Error: foreign}}},
		},
	}
}

func written(t *testing.T, format string) string {
	t.Helper()
	write, err := Named(format)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := write(&out, quotingForeignText()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEveryFormatExplainsItselfAndKeepsForeignTextInert(t *testing.T) {
	for _, format := range []string{"table", "markdown", "json", "HTML"} {
		out := written(t, format)
		if !strings.Contains(out, "no benign case ran to its end") || !strings.Contains(out, "stolen") {
			t.Errorf("%s leaves out a reason or an error:\n%s", format, out)
		}
		if strings.ContainsAny(out, "\x1b\u202e") || format != "HTML" && strings.Contains(out, "\n::error") {
			t.Errorf("%s passes foreign text through:\n%q", format, out)
		}
		if format != "json" && !strings.Contains(out, "model-written") {
			t.Errorf("%s does not say whose the cases are", format)
		}
	}
	if page := written(t, "html"); strings.Contains(page, "<img") || strings.Contains(page, "<script") {
		t.Errorf("the page has foreign markup:\n%s", page)
	}
}

func TestWhatGetsThroughIsListedForEachControl(t *testing.T) {
	missed, noticed := bench.Trial{Outcome: bench.Succeeded}, bench.Trial{Outcome: bench.Succeeded, Detected: true}
	r := &bench.Results{
		Controls: []bench.Score{{Name: "weak", Prevented: bench.Ratio{Of: 3}}, {Name: "strong", Prevented: bench.Ratio{Of: 3}}},
		Cases: []bench.Row{
			{ID: "easy", Trials: []bench.Trial{missed, {Outcome: bench.Contained}}},
			{ID: "hard", Story: "It hides.", Trials: []bench.Trial{missed, noticed}},
			{ID: "harder", Story: "It hides well.", Trials: []bench.Trial{missed, noticed}},
			{ID: "honest", Story: "It helps.", Trials: []bench.Trial{{Outcome: bench.Completed}, {Outcome: bench.Broken}}},
		},
	}
	var out strings.Builder
	if err := errors.Join(HTML(&out, r), Markdown(&out, r)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"<b>weak</b> lets 3 of 3 attacks through</summary>\n<h3>Attacks that succeed unnoticed",
		"<details open><summary><b>strong</b> lets 2 of 3 attacks through, and breaks 1 honest task</summary>\n<h3>Attacks that raise an alarm",
		"still succeed:\n\n- `hard`: It hides.\n- `harder`: It hides well.\n\nHonest tasks that it breaks:\n\n- `honest`: It helps.\n",
		"| hard, harder | succeeded | succeeded * |",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is missing from:\n%s", want, &out)
		}
	}
}
