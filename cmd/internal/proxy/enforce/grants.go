package enforce

import (
	"crypto/rand"
	"maps"
	"sync"
	"time"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
)

// tokenLife is how long the user has to answer in revision 2026-07-28.
const tokenLife = 5 * time.Minute

// grants is what one client's user has agreed to, or has been asked in a result.
type grants struct {
	mu        sync.Mutex
	always    map[string]bool // by tool
	followUps map[string]bool // by action
	tokens    map[string]issuedToken
}

type issuedToken struct {
	request *rpc.Request
	at      time.Time
}

// actionOf identifies what consent is given to: a tool with these arguments.
func actionOf(r *rpc.Request) string { return r.Name + " " + incident.Digest(r.Arguments) }

// cover reports whether a call has consent already. It uses up a follow-up.
func (g *grants) cover(r *rpc.Request) bool {
	action := actionOf(r)
	g.mu.Lock()
	defer g.mu.Unlock()
	followsUp := g.followUps[action] && (rawjson.Get(r.Params, "requestState") != nil || rawjson.Get(r.Params, "inputResponses") != nil)
	if followsUp {
		delete(g.followUps, action)
	}
	return followsUp || g.always[r.Name]
}

func (g *grants) allowAlways(tool string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.always == nil {
		g.always = map[string]bool{}
	}
	g.always[tool] = true
}

// allowFollowUp lets the client repeat a call once, with the input that the server asked for.
func (g *grants) allowFollowUp(r *rpc.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.followUps == nil || len(g.followUps) >= rpc.MaxQuestions {
		g.followUps = map[string]bool{}
	}
	g.followUps[actionOf(r)] = true
}

// issueToken returns a token that cannot be guessed, which ties the user's answer
// to this request. It fails if too many are out.
func (g *grants) issueToken(r *rpc.Request) (token string, ok bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	maps.DeleteFunc(g.tokens, func(_ string, issued issuedToken) bool { return time.Since(issued.at) > tokenLife })
	if len(g.tokens) >= rpc.MaxQuestions {
		return "", false
	}
	if g.tokens == nil {
		g.tokens = map[string]issuedToken{}
	}
	token = rpc.OwnPrefix + rand.Text()
	g.tokens[token] = issuedToken{r, time.Now()}
	return token, true
}

// redeemToken uses up a token, and returns the request that it was issued for. It
// returns nil if the token is unknown, has expired, or is for another action.
func (g *grants) redeemToken(token string, r *rpc.Request) *rpc.Request {
	g.mu.Lock()
	issued, known := g.tokens[token]
	delete(g.tokens, token)
	g.mu.Unlock()
	if !known || actionOf(issued.request) != actionOf(r) || time.Since(issued.at) > tokenLife {
		return nil
	}
	return issued.request
}
