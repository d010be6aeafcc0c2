package policies

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"
	"time"
)

// Packages holds the settings for asking registries and the advisory service.
type Packages struct {
	Enabled bool
	MinAge  time.Duration // a release that is younger is reported
	// Registries, by kind, and Advisories hold the addresses to ask in place of the
	// public ones. They may be private, so only [Overrides] set them, and no file does.
	Registries map[string]string
	Advisories string
}

func (l *loader) packageSettings() reader {
	return l.section(keys{
		"enabled": value(&l.Packages.Enabled, parseBool),
		"min-age": value(&l.Packages.MinAge, durationBetween("1m", "90d")),
	})
}

func (p *Policy) raisePackages(standard, floor Packages) {
	settle(p, "packages.enabled", &p.Packages.Enabled, standard.Enabled, floor.Enabled, either)
	settle(p, "packages.min-age", &p.Packages.MinAge, standard.MinAge, floor.MinAge, higher)
}

func (p *Policy) overridePackages(o Overrides) (err error) {
	// Whoever turns the probe off for a run expects no traffic, whatever the file says.
	if o.Packages || strings.TrimSpace(o.Probe) != "" && p.Probe.Mode == ProbeOff {
		p.Packages.Enabled, p.stated["packages.enabled"] = o.Packages, true
	}
	for _, setting := range o.Registries {
		if strings.TrimSpace(setting) == "" {
			continue
		}
		kind, address, _ := strings.Cut(setting, "=")
		if kind = strings.ToLower(strings.TrimSpace(kind)); kind != "npm" && kind != "pypi" && kind != "oci" {
			return errors.New("registry: write npm=URL, pypi=URL or oci=URL")
		}
		registries := map[string]string{}
		maps.Copy(registries, p.Packages.Registries)
		if registries[kind], err = parseService(address); err != nil {
			return fmt.Errorf("registry %s: %w", kind, err)
		}
		p.Packages.Registries = registries
	}
	if strings.TrimSpace(o.Advisories) != "" {
		if p.Packages.Advisories, err = parseService(o.Advisories); err != nil {
			return fmt.Errorf("advisories: %w", err)
		}
	}
	return nil
}

func parseService(text string) (string, error) {
	text = strings.TrimRight(strings.TrimSpace(text), "/")
	if u, err := url.Parse(text); err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || strings.ContainsAny(text, "?#") {
		// Not quoted: the address may hold a password.
		return "", errors.New("the value is not a URL without a query; write it like https://mirror.example/path")
	}
	return text, nil
}
