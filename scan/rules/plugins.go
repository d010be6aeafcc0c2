package rules

import (
	"path"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

const reviewPlugin = "Fetch the plugin from its source, and run `mcplatch inspect` on its folder."

func outsidePlugin() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.OutsidePlugin, Category: scan.CategoryApproval, Severity: scan.Medium, OWASP: "MCP04:2025",
			Summary: "a marketplace offers a new plugin from elsewhere, or moves one",
			Help: "The plugin's hooks, servers and skills are in another repository or package, so the diff does not show what its users will run. " +
				"Nothing runs for this repository's contributors, so it does not block. " +
				"The same holds for a skill that `skills-lock.json` takes from another source, or lists without its files.",
			Fix: reviewPlugin + " Hold it to a commit, a version or a digest.",
		},
		check:  outsideSources,
		flags:  []example{wiringFile(".claude-plugin/marketplace.json", `{"plugins": [{"name": "lint", "source": {"source": "github", "repo": "acme/lint"}}]}`)},
		allows: []example{wiringFile(".claude-plugin/marketplace.json", `{"plugins": [{"name": "lint", "source": "./plugins/lint"}]}`)},
	}
}

func outsideSources(in *input) (findings []scan.Finding) {
	brought := map[string]bool{}
	for _, instruction := range in.ofKind(scan.InstructionSubject) {
		brought[strings.ToLower(path.Base(path.Dir(instruction.Ref.At.File)))] = true
	}
	for _, outside := range in.ofKind(scan.SettingSubject) {
		source, _ := outside.Setting()
		if source.Role != scan.RolePlugin || !in.Change {
			continue
		}
		lister, fix := "the marketplace", reviewPlugin+fixingAdvice(source.Value)
		if skill, locked := strings.CutPrefix(source.Name, "skill "); locked {
			if outside.Before == nil && brought[strings.ToLower(skill)] { // its own files are judged
				continue
			}
			lister, fix = "the lock file", "Fetch the skill from its source, and run `mcplatch inspect` on its folder."
		}
		finding := about(outside, lister+" adds the outside "+wiringShort(source.Name))
		finding.Evidence, finding.Key, finding.Fix = declared(outside.Ref), outside.Ref.Identity, fix
		if outside.Before != nil {
			finding.Message = lister + " moves the outside " + wiringShort(source.Name)
			finding.Before, finding.After, finding.Evidence = declared(*outside.Before), finding.Evidence, ""
		}
		findings = append(findings, finding)
	}
	return findings
}

// fixingAdvice says how to hold a plugin's source to one version, unless it is held already.
func fixingAdvice(source string) string {
	has := func(key string) bool { return strings.Contains(" "+source, " "+key+"=") }
	switch {
	case has("sha") || has("sha256") || has("version") || has("command"):
		return ""
	case strings.HasPrefix(source, "archive"):
		return " Give the archive's `sha256`."
	case has("package"):
		return " Give the package's `version`."
	}
	return " Name its commit with `sha`."
}

func pluginEnabled() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.PluginEnabled, Category: scan.CategoryApproval, Severity: scan.Low, OWASP: "MCP04:2025",
			Summary: "a change enables a plugin from a marketplace that the project already has",
			Help: "An entry of `enabledPlugins` installs nothing from outside: each user still has to. For those who do, the plugin's hooks, servers and skills load in this project. " +
				"Claude Code's official marketplace is passed over. A new marketplace needs approval instead.",
			Fix: reviewPlugin,
		},
		check: func(in *input) (findings []scan.Finding) {
			told := map[[2]string]bool{}
			for _, autorun := range in.ofKind(scan.AutorunSubject) {
				if in.awaitsApproval(autorun) {
					told[[2]string{autorun.Ref.At.File, autorun.Ref.Name}] = true
				}
			}
			for _, grant := range in.ofKind(scan.GrantSubject) {
				setting, _ := grant.Setting()
				plugin, found := enabledPlugin(setting)
				_, marketplace, _ := strings.Cut(plugin, "@")
				if found && in.Change && marketplace != "claude-plugins-official" && !told[[2]string{grant.Ref.At.File, "marketplace " + marketplace}] {
					finding := about(grant, "the plugin "+wiringQuote(plugin)+" is enabled for those who install it")
					finding.Key = plugin
					findings = append(findings, finding)
				}
			}
			return findings
		},
		flags:  []example{enabling("lint@team")},
		allows: []example{enabling("lint@claude-plugins-official")},
	}
}

// enabledPlugin returns the NAME@MARKETPLACE that a setting enables, if it does.
func enabledPlugin(setting scan.Field) (plugin string, found bool) {
	plugin, found = strings.CutPrefix(setting.Name, "enabledPlugins")
	if plugin == "" { // an item of a list
		return setting.Value, found
	}
	return strings.TrimPrefix(plugin, "."), found
}

// enabling is an example in which the base already has the plugin's marketplace.
func enabling(plugin string) example {
	e := wiringSettings(`"enabledPlugins": {"` + plugin + `": true}`)
	added := e.evidence
	e.evidence = func() *scan.Evidence {
		evidence := added()
		for i := range evidence.Others {
			if evidence.Others[i].Kind == scan.AutorunSubject {
				evidence.Others[i].Status = scan.Unchanged
			}
		}
		return evidence
	}
	return e
}
