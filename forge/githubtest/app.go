package githubtest

import (
	"bytes"
	"crypto"
	"crypto/hmac"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// App is the server's GitHub App.
type App struct {
	ID            int64
	PrivateKey    []byte // in PEM
	WebhookSecret string
	// Code is what the manifest flow ends with. It can be exchanged once.
	Code string

	s             *Server
	permissions   map[string]string
	exchanged     bool
	installations map[int64]*user
	deliveries    []*Delivery // oldest first
}

var appKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

const appLogin = "mcplatch[bot]"

// App registers the App, with permissions as in a manifest. Until then, the
// endpoints that need its JWT answer 404.
func (s *Server) App(permissions map[string]string) *App {
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey())})
	defer s.lock()()
	s.app = &App{
		ID: s.nextID(), PrivateKey: key, WebhookSecret: rand.Text(), Code: rand.Text(),
		s: s, permissions: map[string]string{}, installations: map[int64]*user{},
	}
	for name, level := range permissions {
		s.app.permissions[strings.ReplaceAll(name, "_", "-")] = level
	}
	return s.app
}

// Install installs the App on all of an owner's repositories, and returns the
// installation's id, which is the owner's.
func (a *App) Install(owner string) int64 {
	defer a.s.lock()()
	u := a.s.user(owner)
	a.installations[u.ID] = u
	return u.ID
}

// Uninstall removes an installation and revokes its tokens.
func (a *App) Uninstall(id int64) {
	defer a.s.lock()()
	maps.DeleteFunc(a.s.tokens, func(_ string, t *token) bool { return t.owner == a.installations[id] })
	delete(a.installations, id)
}

// asApp marks an endpoint that takes the App's JWT in place of a token.
const asApp = "the App's JWT"

func appEndpoints() []endpoint {
	const repo = " /repos/{owner}/{repo}"
	return []endpoint{
		{"POST /app-manifests/{code}/conversions", asApp, convertManifest},
		{"GET /app/installations", asApp, withJWT(listInstallations)},
		{"POST /app/installations/{installation_id}/access_tokens", asApp, withJWT(createToken)},
		{"GET /app/hook/deliveries", asApp, withJWT(listDeliveries)},
		{"GET /app/hook/deliveries/{delivery_id}", asApp, withJWT(getDelivery)},
		{"POST /app/hook/deliveries/{delivery_id}/attempts", asApp, withJWT(func(*call) reply { return reply{http.StatusAccepted, object{}} })},
		{"GET /installation/repositories", "", listInstalled},
		{"POST" + repo + "/check-runs", "checks", saveCheckRun},
		{"PATCH" + repo + "/check-runs/{check_run_id}", "checks", saveCheckRun},
		{"GET" + repo + "/check-runs/{check_run_id}/annotations", "checks", listAnnotations},
		{"GET" + repo + "/commits/{ref}/check-runs", "checks", listCheckRuns},
	}
}

func withJWT(handle func(*call) reply) func(*call) reply {
	return func(c *call) reply {
		if c.s.app == nil {
			return notFound()
		}
		if !c.s.app.signed(c.bearer()) {
			return failure(http.StatusUnauthorized, "A JSON web token could not be decoded")
		}
		return handle(c)
	}
}

func (a *App) signed(jwt string) bool {
	parts := strings.Split(jwt, ".")
	if len(parts) != 3 {
		return false
	}
	body, _ := base64.RawURLEncoding.DecodeString(parts[1])
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	var claims struct {
		Iss      json.Number
		Iat, Exp int64
	}
	now := time.Now().Unix()
	return rsa.VerifyPKCS1v15(&appKey().PublicKey, crypto.SHA256, digest[:], signature) == nil && json.Unmarshal(body, &claims) == nil &&
		claims.Iss.String() == fmt.Sprint(a.ID) && claims.Iat <= now && now < claims.Exp && claims.Exp <= now+600
}

func (a *App) json() object {
	return object{
		"id": a.ID, "node_id": "A", "owner": a.s.userJSON(a.s.user(appLogin)), "name": "mcplatch", "description": "",
		"permissions": object{}, "events": []string{},
	}.fill("https://github.example/apps/mcplatch", "external_url html_url").fill(timeJSON(a.s.now()), "created_at updated_at")
}

func convertManifest(c *call) reply {
	a := c.s.app
	if a == nil || a.exchanged || c.PathValue("code") != a.Code {
		return notFound()
	}
	a.exchanged = true
	return created(a.json().with(object{"pem": string(a.PrivateKey), "webhook_secret": a.WebhookSecret}).fill("unused", "client_id client_secret"))
}

func listInstallations(c *call) reply {
	a := c.s.app
	return ok(page(c, slices.Sorted(maps.Keys(a.installations)), func(id int64) object {
		return object{
			"id": id, "app_id": a.ID, "app_slug": "mcplatch", "target_id": id, "target_type": "Organization", "repository_selection": "all",
			"events": []string{}, "permissions": object{},
			// The description wants an account to be a user and an enterprise at once.
			"account": c.s.profileJSON(a.installations[id]).fill(a.installations[id].Login, "name slug"),
		}.fill(nil, "single_file_name suspended_by suspended_at").fill(timeJSON(c.s.now()), "created_at updated_at").
			links(c.s.URL, "access_tokens html repositories")
	}))
}

// createToken gives a token no limit on requests, which an installation has but
// tests do not reach; its searches are limited.
func createToken(c *call) reply {
	owner := c.s.app.installations[c.number("installation_id")]
	if owner == nil {
		return notFound()
	}
	secret := fmt.Sprintf("installation-%d-token-%d", owner.ID, c.s.nextID())
	c.s.tokens[secret] = &token{
		Access: Access{Permissions: c.s.app.permissions}, user: c.s.user(appLogin), owner: owner,
		core:   quota{name: "core", limit: 1 << 30, window: time.Hour},
		search: quota{name: "search", limit: 30, window: time.Minute},
	}
	return created(object{"token": secret, "expires_at": timeJSON(time.Now().Add(time.Hour))})
}

func listInstalled(c *call) reply {
	if c.token == nil || c.token.owner == nil {
		return notAccessible()
	}
	var covered []*Repo
	for _, name := range slices.Sorted(maps.Keys(c.s.repos)) {
		if c.token.covers(c.s.repos[name]) {
			covered = append(covered, c.s.repos[name])
		}
	}
	return ok(object{"total_count": len(covered), "repositories": page(c, covered, (*Repo).json)})
}

// Delivery is a webhook of the App's.
type Delivery struct {
	GUID, Event string
	Body        []byte

	app    *App
	id     int64
	action string
	at     time.Time
}

// Delivery makes a webhook of an event's payload, adding the installation of
// its repository's owner, and enters it in the App's log. It sends nothing.
func (a *App) Delivery(event string, payload []byte) *Delivery {
	var fields map[string]json.RawMessage
	var about struct {
		Action     string
		Repository struct{ Owner struct{ ID int64 } }
	}
	if json.Unmarshal(payload, &fields) != nil || json.Unmarshal(payload, &about) != nil {
		panic("githubtest: the payload is not an event")
	}
	if fields["installation"] == nil {
		fields["installation"] = mustJSON(object{"id": about.Repository.Owner.ID})
	}
	defer a.s.lock()()
	d := &Delivery{GUID: rand.Text(), Event: event, Body: mustJSON(fields), app: a, id: a.s.nextID(), action: about.Action, at: time.Now()}
	a.deliveries = append(a.deliveries, d)
	return d
}

// Request returns the delivery, signed, as GitHub would post it to an address.
func (d *Delivery) Request(address string) *http.Request {
	req, err := http.NewRequest(http.MethodPost, address, bytes.NewReader(d.Body))
	if err != nil {
		panic(err)
	}
	mac := hmac.New(sha256.New, []byte(d.app.WebhookSecret))
	mac.Write(d.Body)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("X-GitHub-Event", d.Event)
	req.Header.Set("X-GitHub-Delivery", d.GUID)
	req.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	return req
}

// json shows every delivery as failed: the fake does not learn what became of one.
func (d *Delivery) json() object {
	return object{
		"id": d.id, "guid": d.GUID, "delivered_at": timeJSON(d.at), "redelivery": false, "duration": 0,
		"status": "failed to connect to host", "status_code": http.StatusBadGateway, "event": d.Event, "action": d.action,
	}.fill(nil, "installation_id repository_id")
}

func listDeliveries(c *call) reply {
	all := c.s.app.deliveries
	end := min(c.positive("cursor", len(all)), len(all))
	start := max(end-min(c.positive("per_page", 30), 100), 0)
	if start > 0 {
		c.header.Set("Link", fmt.Sprintf(`<%s/app/hook/deliveries?cursor=%d>; rel="next"`, c.s.URL, start))
	}
	shown := each(all[start:end], (*Delivery).json)
	slices.Reverse(shown)
	return ok(shown)
}

func getDelivery(c *call) reply {
	i := slices.IndexFunc(c.s.app.deliveries, func(d *Delivery) bool { return d.id == c.number("delivery_id") })
	if i < 0 {
		return notFound()
	}
	d := c.s.app.deliveries[i]
	return ok(d.json().with(object{
		"request":  object{"headers": object{}, "payload": json.RawMessage(d.Body)},
		"response": object{}.fill(nil, "headers payload"),
	}))
}
