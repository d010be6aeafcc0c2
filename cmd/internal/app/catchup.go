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
func (a *App) catchUp(ctx context.Context) error {
	began := time.Now()
	since, err := a.store.CaughtUp(ctx)
	if err != nil {
		return err
	}
	if oldest := began.Add(-deliveryLog); since.Before(oldest) {
		since = oldest
	}
	for delivery, err := range a.github.Deliveries(ctx, since.Add(-logLag)) {
		if refused(err) {
			a.log.Debug("this GitHub does not list deliveries", "error", err)
			return nil
		}
		if err == nil && isRelevant(delivery.Event, delivery.Action) {
			err = a.fetchIfMissed(ctx, delivery)
		}
		if err != nil {
			return err
		}
	}
	return a.store.SetCaughtUp(ctx, began)
}

func (a *App) fetchIfMissed(ctx context.Context, delivery github.Delivery) error {
	if has, err := a.store.HasDelivery(ctx, delivery.GUID); has || err != nil {
		return err
	}
	body, err := a.github.Payload(ctx, delivery.ID)
	if errors.Is(err, forge.ErrNotFound) || err == nil && len(body) == 0 {
		err = a.github.Redeliver(ctx, delivery.ID)
	} else if err == nil {
		switch a.accept(ctx, delivery.GUID, delivery.Event, body) {
		case unstored:
			return errors.New("a missed delivery could not be stored")
		case accepted:
			a.metrics.deliveries.WithLabelValues("fetched").Inc()
			a.log.Info("fetched a missed delivery", "guid", delivery.GUID, "event", delivery.Event)
		}
	}
	if refused(err) {
		a.log.Warn("a missed delivery cannot be had", "guid", delivery.GUID, "error", err)
		return nil
	}
	return err
}
