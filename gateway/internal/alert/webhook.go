package alert

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/explain"
	"github.com/dlq-gateway/dlq/gateway/internal/healthy"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/timing"
)

const (
	callPoll    = 250 * time.Millisecond
	callTimeout = 10 * time.Second
	// Waits double from a second up to maxCallWait, so maxCalls last about a day.
	maxCallWait = 5 * time.Minute
	maxCalls    = 300
)

// A redirect is a failure: following it would send the alert somewhere unconfigured.
var client = &http.Client{Timeout: callTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// errRefused is PagerDuty's answer to an event that it will never take. It asks for no retry.
var errRefused = errors.New("it answered 400; check the routing_key")

// webhookID is stored. All PagerDuty services share one URL.
func webhookID(webhook config.Webhook) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(webhook.URL+webhook.RoutingKey)))
}

// CallWebhooks makes the pending calls until the context ends. Each webhook
// gets a route's alerts in order, and a slow one holds up no other.
func CallWebhooks(ctx context.Context, letters *store.Store, routes *catalog.Current, samples *healthy.Samples, log *slog.Logger) {
	causes := causeFinder{explainer: explain.Explainer{Store: letters, Healthy: samples}, turn: semaphore.NewWeighted(1)}
	var calls sync.WaitGroup
	defer calls.Wait()
	underWay, ended := map[int64]bool{}, make(chan int64, 1024)
	for timing.Sleep(ctx, callPoll) {
		// Ended calls are forgotten before the read, which so cannot show them as still pending.
		for len(ended) > 0 {
			delete(underWay, <-ended)
		}
		pending, _ := letters.NextNotifications(ctx)
		for _, n := range pending {
			route := routes.Load().ByID(n.Route)
			if route == nil || underWay[n.ID] || n.DueTime > store.Now() || len(underWay) == cap(ended) {
				continue
			}
			underWay[n.ID] = true
			calls.Go(func() {
				n.Alert.Causes = causes.find(ctx, route, n.Alert)
				// A call that was made must be recorded, or it would be made again.
				ctx, cancel := timing.WithGrace(ctx)
				defer cancel()
				if err := notify(ctx, letters, route, n, log); err != nil {
					log.Warn("a webhook call could not be recorded", "route", route.Name, "error", err)
				}
				ended <- n.ID
			})
		}
	}
}

func notify(ctx context.Context, letters *store.Store, route *catalog.Route, n store.Notification, log *slog.Logger) error {
	var failure error
	if i := slices.IndexFunc(route.Alerts.Webhooks, func(w config.Webhook) bool { return webhookID(w) == n.Webhook }); i >= 0 {
		// The call can have waited since before the route hid anything.
		route.Inspector.Redaction().Alert(n.Alert)
		failure = call(ctx, route.Alerts.Webhooks[i], n.Alert, letters.ID())
	}
	again := failure != nil && !errors.Is(failure, errRefused) && n.Attempts+1 < maxCalls
	if failure != nil {
		log.Warn("a webhook call failed", "route", route.Name, "alert", n.Alert.GetId(), "error", failure, "again", again)
	}
	return letters.Write(ctx, route.ID, func(tx *store.Tx) error {
		if again {
			tx.Postpone(n.ID, tx.Now.Add(min(time.Second<<min(n.Attempts, 16), maxCallWait)))
		} else {
			tx.DropNotification(n.ID)
		}
		return nil
	})
}

func call(ctx context.Context, webhook config.Webhook, a *dlqv1.Alert, storeID string) error {
	body, err := bodyOf(webhook, a, storeID)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, webhook.URL, bytes.NewReader(body))
	if err != nil {
		return errors.New("the webhook's URL is not valid")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Dlq-Delivery", a.GetId()+"-"+phase(a))
	if webhook.Secret != "" {
		now := strconv.FormatInt(time.Now().Unix(), 10)
		mac := hmac.New(sha256.New, []byte(webhook.Secret))
		mac.Write(append([]byte(now+"."), body...))
		request.Header.Set("Dlq-Signature", fmt.Sprintf("t=%s,v1=%x", now, mac.Sum(nil)))
	}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// The URL, which this error quotes, is often the secret.
		return failure.Err
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusBadRequest && webhook.Format == config.FormatPagerDuty {
		return errRefused
	}
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %d", response.StatusCode)
	}
	return nil
}
