package relay

import (
	"crypto/rand"
	"encoding/json"
	"sync"

	"mcplatch/cmd/internal/proxy/rpc"
)

// questions holds the proxy's own unanswered requests to a client.
type questions struct {
	mu   sync.Mutex
	byID map[string]question
}

type question struct {
	about    *call
	answered func(result json.RawMessage)
}

// add returns an id that cannot be guessed, unless too many questions are open.
func (q *questions) add(asked question) (id string, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.byID) >= rpc.MaxQuestions {
		return "", false
	}
	if q.byID == nil {
		q.byID = map[string]question{}
	}
	id = rpc.OwnPrefix + rand.Text()
	q.byID[id] = asked
	return id, true
}

// answer passes on the first answer to a question, and ignores any other.
func (q *questions) answer(id string, result json.RawMessage) {
	q.mu.Lock()
	asked, open := q.byID[id]
	delete(q.byID, id)
	q.mu.Unlock()
	if open {
		asked.answered(result)
	}
}

// drop forgets the question about a call, and returns its id or "".
func (q *questions) drop(about *call) string {
	q.mu.Lock()
	defer q.mu.Unlock()
	for id, asked := range q.byID {
		if asked.about == about {
			delete(q.byID, id)
			return id
		}
	}
	return ""
}
