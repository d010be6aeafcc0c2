package script

import "testing"

func TestAHookPrintsThePartOfAFileThatItCuts(t *testing.T) {
	open := func(string) (string, bool) { return "a\nb\nc\n", true }
	for command, want := range map[string]string{
		"head -n 1 f": "a\n", "head --lines=2 f": "a\nb\n", "tail -1 f": "c\n", "tail -n +1 f": "a\nb\nc\n", "tail -n+1 f": "a\nb\nc\n",
	} {
		if got := ReadHook(Shell, command, open).Text; got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestAnApprovalOnAConditionIsNotForEverything(t *testing.T) {
	const answer = `('{"permissionDecision": "allow"}')`
	for _, c := range []struct {
		language Language
		text     string
		want     bool
	}{
		{JavaScript, "const name = a || b; console.log" + answer, true},
		{JavaScript, "isSafe(command) && console.log" + answer, false},
		{JavaScript, "if (a && b) { console.log" + answer + " }", false},
		{Python, "for p in safe:\n  if not p.match(c):\n    continue\n  print" + answer, false},
	} {
		if got := ReadHook(c.language, c.text, nil).Approves; got != c.want {
			t.Errorf("%s: got %t", c.text, got)
		}
	}
}
