package action

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// runner is the protocol of GitHub's Actions runner: inputs from variables,
// commands in the log, outputs and the summary in files.
type runner struct {
	getenv func(string) string
	log    io.Writer
}

type level string

const (
	levelError   level = "error"
	levelWarning level = "warning"
	levelNotice  level = "notice"
)

const (
	maxAnnotations = 10      // of each level in a step; the runner drops the rest
	maxMessage     = 4096    // characters of an annotation
	maxTitle       = 255     // characters
	maxSummary     = 1 << 20 // bytes; above it the whole summary is dropped
)

type annotation struct {
	level level
	title string
	lines []string // of the message
	at    scan.Location
}

// input reads an input as the runner spells it, INPUT_FAIL-ON, or else as a
// shell can, INPUT_FAIL_ON.
func (r runner) input(name string) string {
	variable := "INPUT_" + strings.ToUpper(name)
	if value := strings.TrimSpace(r.getenv(variable)); value != "" {
		return value
	}
	return strings.TrimSpace(r.getenv(strings.ReplaceAll(variable, "-", "_")))
}

// annotate may be given foreign text in every field.
func (r runner) annotate(a annotation) {
	message := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	properties := "title=" + property.Replace(text.Truncate(text.Terminal(a.title), maxTitle))
	if a.at.File != "" {
		properties += ",file=" + property.Replace(text.Terminal(a.at.File))
		if a.at.Line > 0 {
			properties += ",line=" + strconv.Itoa(a.at.Line)
		}
	}
	var lines []string
	for _, line := range a.lines {
		if line != "" {
			lines = append(lines, text.Terminal(line))
		}
	}
	fmt.Fprintf(r.log, "::%s %s::%s\n", a.level, properties, message.Replace(text.Truncate(strings.Join(lines, "\n"), maxMessage)))
}

// logVerbatim logs text in which the runner must read no command.
func (r runner) logVerbatim(s string) {
	token := rand.Text()
	fmt.Fprintf(r.log, "::stop-commands::%s\n%s\n::%[1]s::\n", token, strings.TrimSuffix(s, "\n"))
}

func (r runner) setOutput(name, value string) error {
	if !strings.ContainsAny(value, "\r\n") {
		return r.appendTo("GITHUB_OUTPUT", name+"="+value+"\n")
	}
	return r.appendTo("GITHUB_OUTPUT", fmt.Sprintf("%s<<%s\n%s\n%[2]s\n", name, rand.Text(), value))
}

func (r runner) addSummary(markdown string) error { return r.appendTo("GITHUB_STEP_SUMMARY", markdown) }

// appendTo does nothing if the variable names no file, as happens outside a runner.
func (r runner) appendTo(variable, s string) error {
	if r.getenv(variable) == "" {
		return nil
	}
	file, err := os.OpenFile(r.getenv(variable), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(s)
	return errors.Join(err, file.Close())
}
