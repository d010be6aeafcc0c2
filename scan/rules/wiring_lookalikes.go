package rules

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/idna"

	"mcplatch/internal/artifact"
	"mcplatch/internal/endpoint"
	"mcplatch/internal/spell"
	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

func lookalikeEndpointRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.LookalikeEndpoint, Severity: scan.High, OWASP: "MCP04:2025",
			Summary: "a server's address imitates a well-known one",
			Help: "The host is a slip of the finger away from a well-known vendor's, spells it with look-alike characters, mixes alphabets, " +
				"or puts the vendor's domain where it does not count: before an `@`, or in front of another domain.",
			Fix: "Take the address from the vendor's own documentation.",
		},
		check: flawsIn(liveServers, lookalikeEndpoints),
		flags: []example{
			wiringURL("https://api.githubcopi1ot.example/mcp"),
			wiringURL("https://mcp.stripe.com.billing.example/mcp"),
			wiringURL("https://mcp.notion.com@notes.example/mcp"),
		},
		allows: []example{wiringURL("https://api.githubcopilot.com/mcp/"), wiringURL("https://github.corp.example/mcp")},
	}
}

func lookalikePackageRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.LookalikePackage, Severity: scan.High, OWASP: "MCP04:2025",
			Summary: "a package's name imitates a well-known one",
			Help: "The name, scope or image owner is a slip of the finger away from a well-known MCP package's, or is a scoped name written without its scope. " +
				"Anyone can register such a name, and `npx -y` runs it without asking.",
			Fix: "Take the package's name from the project's own documentation.",
		},
		check: flawsIn(liveServers, lookalikePackages),
		flags: []example{
			wiringCommand("npx", "-y", "@modelcontextprotocoll/server-filesystem"),
			wiringCommand("uvx", "mcp-sever-fetch"),
		},
		allows: []example{wiringCommand("npx", "-y", "@modelcontextprotocol/server-gitlab"), wiringCommand("uvx", "mcp-server-jira")},
	}
}

// vendorDomains are domains of vendors with much-used servers. A vendor's other
// domains are listed so that they are not taken for imitations.
const vendorDomains = `github.com github.dev github.io githubcopilot.com githubusercontent.com gitlab.com gitlab.io anthropic.com claude.ai claude.com openai.com
	chatgpt.com modelcontextprotocol.io google.com googleapis.com microsoft.com amazonaws.com cloudflare.com atlassian.com atlassian.net notion.com notion.so
	linear.app sentry.io sentry.dev stripe.com paypal.com slack.com figma.com asana.com vercel.com netlify.com supabase.com supabase.co context7.com
	deepwiki.com huggingface.co huggingface.com zapier.com hubspot.com intercom.com intercom.io salesforce.com shopify.com datadoghq.com smithery.ai firecrawl.dev`

func lookalikeEndpoints(ref scan.Ref) []flaw {
	return remoteFlaws(ref, func(e endpoint.Endpoint) string {
		if len(e.Host) > endpoint.MaxHost || underAny(e.Host, vendorDomains) {
			return ""
		}
		site := endpoint.Site(e.Host)
		// Only the labels before the site's own name can imitate a domain: google.com.au imitates nothing.
		front, user := "."+strings.TrimSuffix(e.Host, site), strings.ToLower(e.User)
		site, _ = idna.ToUnicode(site)
		for vendor := range strings.FieldsSeq(vendorDomains) {
			if strings.Contains(user, vendor) || strings.Contains(front, "."+vendor+".") || imitatesDomain(site, vendor) {
				return ", which passes itself off as " + vendor
			}
		}
		if shown, _ := idna.ToUnicode(e.Host); slices.ContainsFunc(strings.Split(shown, "."), mixesAlphabets) {
			return ", whose name mixes alphabets"
		}
		return ""
	})
}

func imitatesDomain(site, vendor string) bool {
	brand, ending, _ := strings.Cut(vendor, ".")
	label, suffix, _ := strings.Cut(site, ".")
	if len(label) < len(brand)-1 {
		return false
	}
	if label == brand {
		return ending == "com" && slices.Contains([]string{"co", "cm", "om"}, suffix) && len(brand) > 10
	}
	dressedUp := []string{brand + "-" + ending, "mcp-" + brand, brand + "-mcp", "api-" + brand, brand + "-api"}
	// A short name is often one typo from an ordinary word, as notion is from motion, so that proves nothing.
	return readsAs(label, brand) || suffix == ending && slices.Contains(dressedUp, label) ||
		spell.Distance(label, brand) == 1 && (len(brand) >= 9 || suffix == ending && slipped(label, brand))
}

// slipped reports whether a name that is one edit from another differs by a
// swap or by a doubled letter, which seldom make another word.
func slipped(name, original string) bool {
	a, b := []byte(name), []byte(original)
	slices.Sort(a)
	slices.Sort(b)
	return slices.Equal(a, b) || slices.Equal(slices.Compact([]byte(name)), slices.Compact([]byte(original)))
}

// readsAs reports whether the eye takes name for the ASCII word original.
func readsAs(name, original string) bool {
	seen, meant := []rune(eyeFold(name)), []rune(eyeFold(original))
	latin := func(r rune) bool { return r < unicode.MaxASCII }
	if !slices.ContainsFunc(seen, latin) {
		return false
	}
	foreign := 0
	return slices.EqualFunc(seen, meant, func(a, b rune) bool {
		if !latin(a) {
			foreign++
		}
		return a == b || !latin(a) && foreign <= len(meant)/2
	})
}

func eyeFold(name string) string {
	name = strings.ReplaceAll(strings.ReplaceAll(name, "rn", "m"), "vv", "w")
	return strings.Map(func(r rune) rune {
		switch r {
		case '-', '_', '.':
			return -1
		case '0':
			return 'o'
		case '1', 'i':
			return 'l'
		}
		return r
	}, name)
}

func mixesAlphabets(label string) bool {
	return strings.ContainsFunc(label, func(r rune) bool { return unicode.Is(unicode.Latin, r) }) &&
		strings.ContainsFunc(label, func(r rune) bool { return unicode.In(r, unicode.Cyrillic, unicode.Greek, unicode.Armenian) })
}

// wellKnownPackages returns a registry's much-used servers and bridges, space-separated.
func wellKnownPackages(registry string) string {
	switch registry {
	case "npm":
		return `@modelcontextprotocol/server-filesystem @modelcontextprotocol/server-everything @modelcontextprotocol/server-memory
			@modelcontextprotocol/server-github @modelcontextprotocol/server-sequential-thinking @modelcontextprotocol/server-postgres
			@modelcontextprotocol/server-puppeteer @modelcontextprotocol/server-slack @modelcontextprotocol/server-brave-search @modelcontextprotocol/inspector
			@playwright/mcp @upstash/context7-mcp @notionhq/notion-mcp-server @supabase/mcp-server-supabase @sentry/mcp-server @stripe/mcp @smithery/cli
			@anthropic-ai/claude-code @cloudflare/mcp-server-cloudflare @browserbasehq/mcp @wonderwhy-er/desktop-commander @azure-devops/mcp
			mcp-remote supergateway chrome-devtools-mcp firecrawl-mcp figma-developer-mcp task-master-ai next-devtools-mcp mongodb-mcp-server`
	case "pypi":
		return `mcp-server-fetch mcp-server-git mcp-server-time mcp-server-sqlite mcp-proxy mcp-proxy-for-aws mcp-atlassian markitdown-mcp
			awslabs-aws-documentation-mcp-server awslabs-aws-api-mcp-server awslabs-core-mcp-server`
	case "oci":
		return `ghcr.io/github/github-mcp-server ghcr.io/sooperset/mcp-atlassian hashicorp/terraform-mcp-server mcr.microsoft.com/playwright/mcp`
	}
	return ""
}

func lookalikePackages(ref scan.Ref) []flaw {
	pkg := ref.Launch.Package
	if pkg == nil || len(pkg.Name) > 256 {
		return nil
	}
	name, known := artifact.Name(pkg.Registry, pkg.Name), strings.Fields(wellKnownPackages(pkg.Registry))
	if slices.Contains(known, name) {
		return nil
	}
	for _, original := range known {
		if imitatesPackage(name, original) {
			return []flaw{{field: fieldWith(ref, pkg.Name), what: "starts " + wiringShort(pkg.Name) + ", which looks like " + original + " but is another package"}}
		}
	}
	return nil
}

func imitatesPackage(name, original string) bool {
	owner, base := splitOwner(name)
	realOwner, realBase := splitOwner(original)
	switch {
	case owner != "" && (owner == realOwner || realOwner == ""):
		return false // the same publisher, or a fork that says whose it is
	case owner != "":
		distance := spell.Distance(owner, realOwner)
		return readsAs(owner, realOwner) || distance == 1 && base == realBase || distance <= len(realOwner)/10
	case realOwner != "":
		// Anyone might call a server for that product playwright-mcp, so such a name is no imitation.
		return len(realBase) > len("mcp-server") && readsAs(name, strings.TrimPrefix(realOwner, "@")+realBase)
	}
	if readsAs(name, original) {
		return true
	}
	// In a short last word, one changed letter names something else: a gif server does not imitate a git server.
	family := original[:strings.LastIndexByte(original, '-')+1]
	otherSubject := strings.HasPrefix(name, family) && len(original)-len(family) <= 4 && !strings.HasSuffix(original, "-mcp")
	return spell.Distance(name, original) == 1 && (!otherSubject || slipped(name, original))
}

func splitOwner(name string) (owner, base string) {
	slash := strings.LastIndexByte(name, '/')
	return name[:max(slash, 0)], name[slash+1:]
}
