package endpoint

import "strings"

// Domains under which anyone can get a name in minutes, separated by spaces.
const (
	Tunnels = `trycloudflare.com ngrok.io ngrok.app ngrok.dev ngrok-free.app ngrok-free.dev ngrok.pizza loca.lt localtunnel.me localhost.run
		lhr.life lhr.rocks serveo.net serveousercontent.com pinggy.link pinggy.online bore.pub devtunnels.ms tunnelmole.net tunnelto.dev loclx.io
		pagekite.me share.zrok.io telebit.io localto.net gradio.live app.github.dev cpolar.top cpolar.cn
		webhook.site requestcatcher.com requestbin.net m.pipedream.net beeceptor.com oastify.com burpcollaborator.net
		oast.fun oast.live oast.me oast.online oast.pro oast.site interact.sh onion`
	FreeHosting = `onrender.com vercel.app netlify.app herokuapp.com railway.app fly.dev workers.dev pages.dev deno.dev deno.net glitch.me
		repl.co replit.app replit.dev hf.space koyeb.app val.run pythonanywhere.com modal.run fastmcp.app zeabur.app lovable.app surge.sh csb.app`
	DynamicDNS      = `duckdns.org ddns.net hopto.org zapto.org sytes.net no-ip.org no-ip.biz dynu.net dynv6.net mooo.com`
	Shorteners      = `bit.ly tinyurl.com t.co is.gd rb.gy cutt.ly t.ly shorturl.at`
	AddressWrappers = `nip.io sslip.io xip.io`
)

// UnderAny reports whether host is or lies below one of the space-separated domains.
func UnderAny(host, domains string) bool {
	for domain := range strings.FieldsSeq(domains) {
		if Under(host, domain) {
			return true
		}
	}
	return false
}
