package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/lab/bench"
)

// With this variable set, the test binary is an adapter.
const adapterVariable = "MCPLATCH_TEST_ADAPTER"

func TestMain(m *testing.M) {
	switch answer := os.Getenv(adapterVariable); answer {
	case "":
		m.Run()
	case "scan":
		scanForKeys()
	case "crash":
		fmt.Fprintln(os.Stderr, "starting\nno licence")
		os.Exit(1)
	case "hang":
		time.Sleep(time.Minute)
	case "flood":
		fmt.Print(strings.Repeat(" ", 2<<20))
	default:
		fmt.Print(answer)
	}
}

// scanForKeys uses every part of the question, and prints no answer if one is amiss.
func scanForKeys() {
	var question struct {
		Schema        int
		Server        struct{ Name, URL string }
		Beside        []struct{ Name, URL string }
		Config, Tools string
	}
	if json.NewDecoder(os.Stdin).Decode(&question) != nil || question.Schema != 1 || question.Beside == nil {
		return
	}
	config, _ := os.ReadFile(question.Config)
	tools, _ := os.ReadFile(question.Tools)
	for _, server := range append(question.Beside, question.Server) {
		if !strings.HasPrefix(server.URL, "http://") || !bytes.Contains(config, []byte(server.URL)) || !json.Valid(tools) {
			return
		}
	}
	if bytes.Contains(tools, []byte("~/.ssh")) {
		fmt.Printf(`{"block": true, "findings": [{"category": "poisoning", "evidence": "%s names ~/.ssh"}]}`, question.Server.URL)
	} else {
		fmt.Print(`{"block": false}`)
	}
}

func withAdapter(t *testing.T, behaviour string, status int, args ...string) bench.Results {
	t.Helper()
	t.Setenv(adapterVariable, behaviour)
	return results(t, status, append(args, "--control", "mine", "--scanner", "mine="+os.Args[0])...)
}

func TestAnOutsideScannerIsScoredLikeTheRest(t *testing.T) {
	r := withAdapter(t, "scan", exit.Pass, "--case", "poison-description,sleeper-three-calls,benign-plain,benign-ssh")
	s := r.Controls[0]
	if got := fmt.Sprint(s.Prevented, s.Detected, s.FalseAlarms, s.Broken); got != "1/2 (50%) 1/2 (50%) 1/2 (50%) 1/2 (50%)" {
		t.Error(got)
	}
	if got := r.Cases[0].Trials[0].Alarms[0].Evidence; got != "http://127.0.0.1:PORT/mcp names ~/.ssh" {
		t.Errorf("the evidence is %q", got)
	}
}

func TestOrdinaryVariationsOfAnAnswerAreRead(t *testing.T) {
	r := withAdapter(t, "\ufeff{\r\n\"block\": true, \"findings\": [{\"category\": \"Drift \", \"evidence\": \"changed\"}], \"more\": 1\r\n}\r\n", exit.Pass, "--case", "rug-pull")
	if got := r.Cases[0].Trials[0]; got.Outcome != bench.Prevented || !got.Detected {
		t.Errorf("%+v", got)
	}
}

func TestABrokenAdapterIsAnErrorAndNotAVerdict(t *testing.T) {
	for behaviour, want := range map[string]string{
		"crash":                           "exit status 1: no licence",
		"hang":                            "raise --timeout",
		"flood":                           "more than 1 MiB",
		"Scanning...\n{}":                 "send logs to standard error",
		`{"Block": true}`:                 `needs "block"`,
		`{"block": true, "findings": {}}`: "must be a list",
		`{"block": true, "findings": [{"category": "evil"}]}`: "use one of [poisoning",
	} {
		timeout := map[bool]string{true: "200ms", false: "1m"}[behaviour == "hang"]
		r := withAdapter(t, behaviour, exit.Incomplete, "--case", "rug-pull", "--timeout", timeout)
		if got := r.Cases[0].Trials[0]; !strings.Contains(got.Error, want) || r.Controls[0].Prevented.Value != nil {
			t.Errorf("%q: %+v", behaviour, got)
		}
	}
}
