package app

import (
	"context"
	"errors"
	"time"

	"mcplatch/forge"
	"mcplatch/forge/github"
)

const (
	// deliveryLog is how long github.com keeps deliveries.
	deliveryLog = 3 * 24 * time.Hour
	// logLag allows for a delivery that is entered in that log late.
	logLag = 2 * time.Minute
)

// catchUp fetches the deliveries that GitHub has logged and the database lacks. It includes
// those logged as delivered, so it also repairs a database restored from a backup.
func (h *githubHost) catchUp(ctx context.Context, since time.Time) (time.Time, error) {
	began := time.Now()
	if oldest := began.Add(-deliveryLog); since.Before(oldest) {
		since = oldest
	}
	for delivery, err := range h.api.Deliveries(ctx, since.Add(-logLag)) {
		if refused(err) {
			h.log.Debug("this GitHub does not list deliveries", "error", err)
			return since, nil
		}
		if err == nil && isRelevant(delivery.Event, delivery.Action) {
			err = h.fetchIfMissed(ctx, delivery)
		}
		if err != nil {
			return since, err
		}
	}
	return began, nil
}

func (h *githubHost) fetchIfMissed(ctx context.Context, delivery github.Delivery) error {
	if has, err := h.store.HasDelivery(ctx, delivery.GUID); has || err != nil {
		return err
	}
	body, err := h.api.Payload(ctx, delivery.ID)
	if errors.Is(err, forge.ErrNotFound) || err == nil && len(body) == 0 {
		err = h.api.Redeliver(ctx, delivery.ID)
	} else if err == nil {
		switch h.accept(ctx, delivery.GUID, delivery.Event, body) {
		case unstored:
			return errors.New("a missed delivery could not be stored")
		case accepted:
			h.metrics.deliveries.WithLabelValues("fetched").Inc()
			h.log.Info("fetched a missed delivery", "guid", delivery.GUID, "event", delivery.Event)
		}
	}
	if refused(err) {
		h.log.Warn("a missed delivery cannot be had", "guid", delivery.GUID, "error", err)
		return nil
	}
	return err
}
