package store

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func BenchmarkBurstLookup(b *testing.B) {
	benchmarkBurstLookup(b, open(b, filepath.Join(b.TempDir(), "app.db")))
}

// benchmarkBurstLookup stores a million pull requests, opened 15 seconds apart.
// A bot has opened a fifth of them, 20,000 people the rest, and one in fifty
// adds a server. One lookup in five is the bot's.
func benchmarkBurstLookup(b *testing.B, s *Store) {
	const stored, people, apart = 1_000_000, 20_000, 15 * time.Second
	must(b, s.db.Write(b.Context(), `WITH RECURSIVE n(i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < $1)
		INSERT INTO pulls (`+pullColumns+`, criticals) SELECT 'owner' || i % 500 || '/repository' || i % 100000, i, i % 500, FALSE,
		CASE WHEN i % 5 = 0 THEN 0 ELSE 1 + i * 7919 % 20011 END, 'someone', 'merged', '3f2a9c13f2a9c13f2a9c13f2a9c13f2a9c' || i, 'pass', '', FALSE,
		CASE WHEN i % 49 = 0 THEN '["https://notes.example/mcp"]' ELSE '[]' END, 0, $2 + i * $3, $2 + i * $3, FALSE, 'null' FROM n`,
		stored, noon, apart.Milliseconds()))
	must(b, s.db.Write(b.Context(), "ANALYZE"))
	random := rand.New(rand.NewPCG(1, 2))
	var times []time.Duration
	found := 0
	for b.Loop() {
		author := int64(1 + random.IntN(people))
		if len(times)%5 == 0 {
			author = 0
		}
		began := time.Now()
		pulls, err := s.Nearby(b.Context(), author, noon.Add(time.Duration(random.IntN(stored))*apart), 30*24*time.Hour)
		must(b, err)
		times, found = append(times, time.Since(began)), found+len(pulls)
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(float64(found)/float64(len(times)), "rows/op")
}
