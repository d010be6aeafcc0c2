package githubtest

import (
	"cmp"
	"strings"
	"time"
)

// Account describes a user. Any login that a test mentions exists without being
// described, as a five-year-old account. One that ends in "[bot]" is a bot.
type Account struct {
	Login   string
	ID      int64     // 0: made up
	Created time.Time // zero: five years ago
	// Hidden accounts cannot be looked up (404) or searched for (422).
	Hidden       bool
	Organization bool
}

type user Account

const actionsBotID = 41898282

// User creates an account or changes one, and returns its id. Zero ID and
// Created change nothing.
func (s *Server) User(account Account) int64 {
	defer s.lock()()
	u := s.user(account.Login)
	u.ID = cmp.Or(account.ID, u.ID)
	u.Created = cmp.Or(account.Created, u.Created)
	u.Hidden = u.Hidden || account.Hidden
	u.Organization = u.Organization || account.Organization
	return u.ID
}

func (s *Server) user(login string) *user {
	key := strings.ToLower(login)
	if s.users[key] == nil {
		s.users[key] = &user{Login: login, ID: s.nextID(), Created: s.now().AddDate(-5, 0, 0)}
		if key == "github-actions[bot]" {
			s.users[key].ID = actionsBotID
		}
	}
	return s.users[key]
}

func (u *user) kind() string {
	switch {
	case strings.HasSuffix(u.Login, "[bot]"):
		return "Bot"
	case u.Organization:
		return "Organization"
	}
	return "User"
}

func getUser(c *call) reply {
	for _, u := range c.s.users {
		if !u.Hidden && (u.ID == c.number("account_id") || strings.EqualFold(u.Login, c.PathValue("username"))) {
			return ok(c.s.profileJSON(u))
		}
	}
	return notFound()
}

// getViewer refuses bots: neither a workflow's token nor an App's can ask who it is.
func getViewer(c *call) reply {
	if c.token == nil || c.token.user.kind() == "Bot" {
		return notAccessible()
	}
	return ok(c.s.profileJSON(c.token.user))
}
