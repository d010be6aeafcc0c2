package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/sqldb"
)

// A Host identifies a forge. A database serves one, since ids and names mean nothing on another.
type Host struct {
	Forge   string // its kind
	Address string // of its API
	// Account tells the forge from one that was installed afresh at its address, where that is possible.
	Account string
	// Credential is a secret that only this forge accepts, so it identifies one that has moved.
	// Only its hash is stored.
	Credential string
}

func (h *Host) fields() []any { return []any{&h.Forge, &h.Address, &h.Account, &h.Credential} }

// Bind ties the database to a forge, and refuses if it holds the records of another. sameAs is the
// operator's word that the forge which the database knows by that address is this one.
func (s *Store) Bind(ctx context.Context, now Host, sameAs string) error {
	hash := sha256.Sum256([]byte(strings.Join(strings.Fields(now.Credential), " ")))
	now.Address, now.Credential = plainAddress(now.Address), hex.EncodeToString(hash[:])
	var refusal error
	err := sqldb.Transact(ctx, s.db.Writer, func(t *sqldb.Tx) {
		lockHost(t)
		for _, was := range sqldb.AllIn(t, (*Host).fields, "SELECT forge, address, account, credential FROM host") {
			if was == now {
				return
			}
			if sqldb.OneIn[bool](t, "SELECT TRUE WHERE EXISTS (SELECT 1 FROM deliveries) OR EXISTS (SELECT 1 FROM pulls) OR EXISTS (SELECT 1 FROM repository_ids) "+
				"OR EXISTS (SELECT 1 FROM repositories) OR EXISTS (SELECT 1 FROM bursts)") {
				refusal = was.refuse(now, plainAddress(sameAs))
			}
		}
		if refusal == nil {
			t.Exec("UPDATE host SET forge = $1, address = $2, account = $3, credential = $4", now.Forge, now.Address, now.Account, now.Credential)
			// Other credentials may cover other repositories, so those are listed at once.
			t.Exec("DELETE FROM marks WHERE name = $1", string(queue.ListInstallations))
		}
	})
	return errors.Join(err, refusal)
}

// refuse returns nil if now is the same forge as h.
func (h Host) refuse(now Host, sameAs string) error {
	const another = "give it a database of its own with --database"
	switch {
	case h.Forge != now.Forge:
		return fmt.Errorf("it holds the records of --forge %s, whose ids and names mean nothing on %s; %s", h.Forge, now.Address, another)
	case h.Address == "", h.Address == sameAs, h.Credential == now.Credential, h.Address == now.Address && h.Account == now.Account:
		return nil
	case h.Address == now.Address:
		return fmt.Errorf("it holds the records of another bot account at %s. If only the account is new, start once with --same-forge-as %[1]s. "+
			"If the forge was installed afresh, %s", h.Address, another)
	}
	return fmt.Errorf("it holds the records of %s. If that forge has moved to %s, start once with --same-forge-as %[1]s. "+
		"If this is another forge, %[3]s", h.Address, now.Address, another)
}

// lockHost makes replicas take turns for the rest of a transaction.
func lockHost(t *sqldb.Tx) { t.Exec("UPDATE host SET forge = forge") }

// plainAddress leaves out what differs between spellings of one address, and any password.
func plainAddress(address string) string {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Host == "" {
		return address
	}
	host := strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u.Scheme + "://" + host + strings.TrimRight(u.Path, "/")
}
