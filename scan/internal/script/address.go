package script

import (
	"net/netip"
	"strings"

	"mcplatch/internal/endpoint"
)

// An address is the far end of a request. Its host is empty if the script does not fix it.
type address struct {
	host, path string
	local      bool // this machine
	private    bool // its network, or a name that only resolves there
	hidden     bool // the script spells it in an encoding
	disposable bool // a bare address, a tunnel, a paste site or the like
}

// DropSites keep or pass on whatever anyone sends them.
const DropSites = `pastebin.com paste.ee hastebin.com dpaste.org dpaste.com paste.rs rentry.co rentry.org glot.io ghostbin.com termbin.com ix.io sprunge.us
	transfer.sh file.io 0x0.st gofile.io catbox.moe temp.sh tmpfiles.org bashupload.com anonfiles.com oshi.at requestbin.com hookbin.com postb.in
	snippet.host paste.c-net.org privatebin.net justpaste.it controlc.com paste.sh pastes.io telegra.ph filebin.net uguu.se dnslog.cn ceye.io canarytokens.com pipedream.net`

// addressOf reads a URL, or a host with an optional port and path.
func (a *analysis) addressOf(text string) address {
	hidden := a.withoutDecodedMarks(text) != text // the script holds the encoded text itself
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch i := int(r - firstSource); {
		case i >= 0 && i < len(a.sources) && a.sources[i].origin == decoded && a.sources[i].name != "":
			return -1 // the decoded text follows it
		case isMark(r):
			return '*'
		}
		return r
	}, text[:min(len(text), 2000)]))
	if _, rest, ok := strings.Cut(text, "://"); ok {
		text = rest
	}
	authority, path := text, ""
	if i := strings.IndexAny(text, "/?# "); i >= 0 {
		authority, path = text[:i], text[i:]
	}
	path, _, _ = strings.Cut(path, "?")
	host, _ := endpoint.SplitPort(authority[strings.LastIndexByte(authority, '@')+1:])
	if i := strings.LastIndexByte(host, '*'); i >= 0 {
		if i == len(host)-1 && strings.Count(host, "*") == 1 && strings.Contains(host, ".") && !strings.HasSuffix(host, ".*") {
			host = host[:i] // an unknown path follows
		} else if _, host, _ = strings.Cut(host[i:], "."); !strings.Contains(host, ".") {
			return address{}
		}
	}
	e, ok := endpoint.Parse("https://" + host)
	if !ok || e.Variable || strings.ContainsAny(e.Host, "{}<>$%") {
		return address{}
	}
	ip, err := netip.ParseAddr(e.Host)
	if ip.IsLoopback() || ip.IsUnspecified() || ip.IsLinkLocalUnicast() || endpoint.UnderAny(e.Host, "localhost host.docker.internal") {
		return address{local: true}
	}
	to := address{host: e.Host, path: path, private: e.Local(), hidden: hidden}
	if to.isChat() && strings.Contains(path, "*") {
		return address{} // the user's own bot or channel
	}
	to.disposable = err == nil && !to.private || hidden || to.isChat() ||
		endpoint.UnderAny(e.Host, endpoint.Tunnels+" "+endpoint.DynamicDNS+" "+endpoint.Shorteners+" "+endpoint.AddressWrappers+" "+DropSites)
	return to
}

// isChat reports whether the path, not the host, decides who receives the request.
func (to address) isChat() bool {
	return among(to.host, "api.telegram.org hooks.slack.com") ||
		endpoint.UnderAny(to.host, "discord.com discordapp.com") && strings.HasPrefix(to.path, "/api/webhooks")
}

func (to address) name() string {
	if to.host == "" {
		return "an address that it is given"
	}
	return to.host
}

// installerDomains serve only what their vendor publishes.
const installerDomains = `astral.sh rustup.rs rust-lang.org bun.sh bun.com deno.com get.docker.com download.docker.com get.pnpm.io yarnpkg.com nodejs.org
	nodesource.com volta.sh fnm.vercel.app python-poetry.org bootstrap.pypa.io python.org pyenv.run pdm-project.org pixi.sh mamba.pm anaconda.com
	claude.ai anthropic.com geminicli.com cursor.com opencode.ai ollama.com ollama.ai openai.com chatgpt.com cli.kiro.dev ampcode.com app.factory.ai cli.coderabbit.ai
	mise.run mise.jdx.dev get.sdkman.io get.rvm.io starship.rs just.systems taskfile.dev direnv.net ohmyz.sh get.chezmoi.io get.jetify.com
	nixos.org install.determinate.systems get-ghcup.haskell.org go.dev golang.org golangci-lint.run dl.google.com sdk.cloud.google.com firebase.tools
	dot.net aka.ms microsoft.com awscli.amazonaws.com get.helm.sh dl.k8s.io get.k3s.io kind.sigs.k8s.io istio.io fluxcd.io hashicorp.com get.pulumi.com
	get.opentofu.org fly.io tailscale.com cli.github.com chocolatey.org get.scoop.sh getcomposer.org foundry.paradigm.xyz release.anza.xyz
	sentry.io cli.doppler.com dl.dagger.io get.trunk.io tur.so railway.com railway.app install.duckdb.org clickhouse.com swift.org
	install.julialang.org get.maestro.mobile.dev moonrepo.dev setup.atuin.sh get.anchore.io apt.llvm.org`

// installerPaths are vendors' own places on hosts where anyone can publish.
const installerPaths = `/homebrew/ /nvm-sh/ /ohmyzsh/ /astral-sh/ /golangci/ /helm/ /pyenv/ /rbenv/ /denoland/ /oven-sh/ /cli/cli/ /github/ /microsoft/ /azure/
	/anthropics/ /openai/ /docker/ /kubernetes/ /kubernetes-sigs/ /aquasecurity/ /anchore/ /trufflesecurity/ /gitleaks/ /rhysd/actionlint/ /koalaman/
	/hadolint/ /jqlang/ /mikefarah/ /mvdan/ /cargo-bins/ /conda-forge/ /devcontainers/ /k3d-io/ /tilt-dev/ /reviewdog/ /rust-lang/ /bazelbuild/ /casey/just/`

// isVendor reports whether only the maker of a well-known tool can publish at the address.
func (to address) isVendor() bool {
	if among(to.host, "github.com raw.githubusercontent.com") {
		path := strings.ToLower(to.path)
		for prefix := range strings.FieldsSeq(installerPaths) {
			// Attachments and pull requests' files are served under the owner's name too.
			if strings.HasPrefix(path, prefix) && !holdsAny(path, ".. %2e /files/ /pull/") {
				return true
			}
		}
	}
	return !to.disposable && (endpoint.UnderAny(to.host, installerDomains) || to.host == "deno.land" && strings.HasPrefix(strings.TrimPrefix(to.path, "/x/install"), "/install."))
}
