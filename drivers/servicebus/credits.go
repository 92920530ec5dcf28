package servicebus

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"golang.org/x/time/rate"
)

// A Basic or Standard namespace has 1,000 credits a second for all its users.
// A message costs 1, a filter evaluation 1 and a read of settings 10.
const (
	defaultCredits = 500
	settingsCost   = 10

	// These divide the gateway's credits.
	sendShare, captureShare, settingsShare = 0.4, 0.4, 0.2

	sideOpensPerSecond = 5

	// tierTTL is how long the namespace's tier is remembered.
	tierTTL = 10 * time.Minute
	// tierRetry is the wait after the tier could not be read.
	tierRetry = 10 * time.Second
)

type tier int32

const (
	tierUnknown tier = iota
	tierMetered
	tierPremium
)

// credits keeps the gateway from using up a namespace's credits.
type credits struct {
	perSecond float64
	// configured says that the user set perSecond, so the tier does not matter.
	configured bool
	// captures counts dead letters. settingsReads counts administration calls.
	captures, settingsReads *rate.Limiter

	// sideOpens spreads out the connections of the routes that share a dead-letter queue.
	sideOpens *rate.Limiter

	tier atomic.Int32
	// tierLock guards tierExpiry. It is a channel so that a wait for it can be cancelled.
	tierLock   chan struct{}
	tierExpiry time.Time
}

func newCredits(configured *int) (*credits, error) {
	c := &credits{perSecond: defaultCredits, configured: configured != nil, tierLock: make(chan struct{}, 1)}
	if configured != nil {
		c.perSecond = float64(*configured)
	}
	if c.perSecond != 0 && c.perSecond < 50 {
		return nil, errors.New("credits_per_second: want 50 or more, or 0 for no limit")
	}
	captures, settingsReads := c.perSecond*captureShare, c.perSecond*settingsShare/settingsCost
	c.captures = rate.NewLimiter(rate.Limit(captures), int(captures/2))
	c.settingsReads = rate.NewLimiter(rate.Limit(settingsReads), int(2*settingsReads))
	c.sideOpens = rate.NewLimiter(sideOpensPerSecond, sideOpensPerSecond)
	return c, nil
}

// limitsMessages treats an unknown tier as Standard.
func (c *credits) limitsMessages() bool {
	return c.perSecond > 0 && (c.configured || tier(c.tier.Load()) != tierPremium)
}

// limitsSettings is false for an unknown tier. The administration API is then
// refusing the gateway or out of reach.
func (c *credits) limitsSettings() bool {
	return c.limitsMessages() && tier(c.tier.Load()) != tierUnknown
}

// sendRate is the Destination.MaxRate of an address that evaluates this many filters.
func (c *credits) sendRate(filters int) float64 {
	if !c.limitsMessages() {
		return 0
	}
	return max(1, c.perSecond*sendShare/float64(1+filters))
}

// payForCaptures charges for dead letters already received. It returns when more may be read.
func (c *credits) payForCaptures(n int) (resume time.Time) {
	now := time.Now()
	for ; n > 0 && c.limitsMessages(); n -= c.captures.Burst() {
		resume = now.Add(c.captures.ReserveN(now, min(n, c.captures.Burst())).DelayFrom(now))
	}
	return resume
}

// learnTier reads the namespace's tier, unless that was done recently.
func (b *broker) learnTier(ctx context.Context) {
	c := b.credits
	select {
	case c.tierLock <- struct{}{}:
		defer func() { <-c.tierLock }()
	case <-ctx.Done():
		return
	}
	if time.Now().Before(c.tierExpiry) {
		return
	}
	namespace, err := get(func() (*admin.GetNamespacePropertiesResponse, error) {
		response, err := b.admin.GetNamespaceProperties(ctx, nil)
		return &response, err
	})
	c.tierExpiry = time.Now().Add(tierTTL)
	switch {
	case errors.Is(err, errDenied):
	case err != nil:
		c.tierExpiry = time.Now().Add(tierRetry)
	case strings.EqualFold(namespace.SKU, "Premium"):
		c.tier.Store(int32(tierPremium))
	default:
		c.tier.Store(int32(tierMetered))
	}
}
