package store

import (
	"context"

	"mcplatch/cmd/internal/app/queue"
)

// Task is [queue.Task].
type Task = queue.Task

// Kinds of task.
const (
	Inventory        = queue.Inventory
	SyncInstallation = queue.SyncInstallation
)

// Want is [queue.Queue.Want].
func (s *Store) Want(ctx context.Context, tasks ...Task) error { return s.Queue.Want(ctx, tasks...) }
