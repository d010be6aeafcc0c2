package policies

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"mcplatch/internal/endpoint"
	"mcplatch/scan"
)

var probeModes = []string{string(ProbeOff), string(ProbeList), string(ProbeCalls)}

const (
	digits       = "0123456789"
	alphanumeric = "abcdefghijklmnopqrstuvwxyz" + digits
)

// consistsOf reports whether text is not empty and holds only the given characters, in either case.
func consistsOf(text, characters string) bool {
	return text != "" && strings.Trim(strings.ToLower(text), characters) == ""
}

func oneOf(choices ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		if word := strings.ToLower(text); slices.Contains(choices, word) {
			return word, nil
		}
		return "", fmt.Errorf("unknown value %.60q; %s", text, suggest(text, choices))
	}
}

// severityOr parses a severity, or the one other word that a key takes.
func severityOr(text, word string, meaning scan.Severity) (scan.Severity, error) {
	name, err := oneOf("info", "low", "medium", "high", "critical", word)(text)
	if err != nil || name == word {
		return meaning, err
	}
	return scan.ParseSeverity(name)
}

func parseFailOn(text string) (scan.Severity, error) { return severityOr(text, "never", Never) }

func parseRuleSeverity(text string) (scan.Severity, error) { return severityOr(text, "off", 0) }

func parseProbeMode(text string) (ProbeMode, error) {
	mode, err := oneOf(probeModes...)(text)
	return ProbeMode(mode), err
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("unknown value %.60q; %s", text, suggest(text, []string{"true", "false"}))
}

func parseText(text string) (string, error) {
	if text == "" {
		return "", errors.New("the value is empty; fill it in or remove it")
	}
	return text, nil
}

func between(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		number, err := strconv.Atoi(text)
		if err != nil || number < least || number > most {
			return 0, fmt.Errorf("%.60q is not a whole number from %d to %d", text, least, most)
		}
		return number, nil
	}
}

func durationBetween(least, most string) func(string) (time.Duration, error) {
	return func(text string) (time.Duration, error) {
		if d := duration(text); d >= duration(least) && d <= duration(most) {
			return d, nil
		}
		return 0, fmt.Errorf("%.60q is not a time from %s to %s; write a number and a unit (s, m, h or d)", text, least, most)
	}
}

func parsePause(text string) (time.Duration, error) {
	if d, err := time.ParseDuration(text); err == nil && d == 0 {
		return 0, nil
	}
	pause, err := durationBetween("1ms", "5m")(text)
	if err != nil {
		return 0, fmt.Errorf("%.60q is not a time from 0s to 5m; write a number and a unit (s or m)", text)
	}
	return pause, nil
}

// duration is time.ParseDuration with days. It is 0 for anything else.
func duration(text string) time.Duration {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if number, ok := strings.CutSuffix(text, "d"); ok {
		days, _ := strconv.ParseUint(number, 10, 16)
		return time.Duration(days) * 24 * time.Hour
	}
	d, _ := time.ParseDuration(text)
	return d
}

// parseExpiry returns the first moment after the given day, in UTC.
func parseExpiry(text string) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return time.Time{}, fmt.Errorf("%.60q is not a date; write it as YYYY-MM-DD", text)
	}
	return day.AddDate(0, 0, 1), nil
}

func parseLogin(text string) (string, error) {
	login := strings.TrimPrefix(text, "@")
	if !consistsOf(login, alphanumeric+"-_.") {
		return "", fmt.Errorf("%.60q is not a person's login; list each person on a line of their own, and no teams or bots", text)
	}
	return login, nil
}

func parseAccountID(text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil || id <= 0 {
		return 0, fmt.Errorf("%.60q is not an account id, and a name can change hands; `gh api users/NAME --jq .id` prints the id", text)
	}
	return id, nil
}

func parseAllowedHost(text string) (string, error) {
	host, port := endpoint.SplitPort(text)
	_, badPort := between(1, 65535)(port)
	if !consistsOf(endpoint.Host(host), alphanumeric+"-_.:") || port != "" && badPort != nil {
		return "", fmt.Errorf("%.60q is not HOST or HOST:PORT; leave out the scheme, the path and wildcards", text)
	}
	return text, nil
}

func parseProxy(text string) (string, error) {
	if u, err := url.Parse(text); err != nil || u.Scheme == "" || u.Host == "" {
		// Not quoted: a proxy's address often holds a password.
		return "", errors.New("the value is not a URL; write it like http://proxy.example:3128")
	}
	return text, nil
}

func parsePathPattern(text string) (string, error) {
	pattern := strings.ToLower(strings.ReplaceAll(text, `\`, "/"))
	pattern = strings.Trim(strings.TrimPrefix(pattern, "./"), "/")
	switch {
	case strings.HasPrefix(pattern, "!"):
		return "", fmt.Errorf("%.60q: patterns cannot be negated; list the paths that are meant", text)
	case strings.Count(pattern, "{") > 4 || strings.Count(pattern, "**") > 4 || len(pattern) > 256:
		return "", fmt.Errorf("%.60q is longer than 256 bytes, or has more than four of { or **; split it up", text)
	case pattern == "" || !doublestar.ValidatePattern(pattern):
		return "", fmt.Errorf("%.60q is not a path pattern; write it like examples/**", text)
	}
	return pattern, nil
}
