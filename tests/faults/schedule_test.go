package faults

import (
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
)

// fault breaks something, and returns what mends it.
type fault struct {
	name   string
	inject func(*world, strike) (mend func())
}

var (
	kill = fault{"kill -9", func(_ *world, s strike) func() {
		s.victim.Kill()
		return s.victim.Restart
	}}
	freeze = fault{"SIGSTOP past the lease", func(_ *world, s strike) func() {
		s.victim.Signal(syscall.SIGSTOP)
		thaw := time.After(lease * 3 / 2)
		return func() {
			<-thaw
			s.victim.Signal(syscall.SIGCONT)
		}
	}}
	restartNATS     = fault{"NATS restart", restartBroker("nats")}
	restartRabbitMQ = fault{"RabbitMQ kill -9", restartBroker("rabbitmq")}
	cutBroker       = fault{"cut broker connections", func(_ *world, s strike) func() { return s.target.broker.cut() }}
	loseConfirms    = fault{"lost broker confirmations", func(_ *world, s strike) func() { return s.target.broker.dropReplies() }}

	killNode = fault{"kill -9 of a node", func(w *world, s strike) func() {
		return s.target.broker.(cluster).killNode(w.t, s.node)
	}}
	killSourceLeader     = fault{"kill -9 of the source's leader", killLeader(cluster.sourceLeader)}
	killDeadLetterLeader = fault{"kill -9 of the dead letters' leader", killLeader(cluster.deadLetterLeader)}

	restartPostgres = fault{"PostgreSQL crash", func(w *world, _ strike) func() {
		w.postgres.Restart(w.t)
		return func() {}
	}}
	cutStore    = fault{"cut database connections", func(_ *world, s strike) func() { return s.victim.storeLink.Cut() }}
	loseCommits = fault{"lost database answers", func(_ *world, s strike) func() { return s.victim.storeLink.DropReplies() }}
	fillDisk    = fault{"full disk", injectFullDisk}

	// These hold open the moment between taking a message and committing it.
	killCutOff = fault{"kill -9 while cut off from the database", thenKill(cutStore)}
	killFull   = fault{"kill -9 on a full disk", thenKill(fillDisk)}
)

func restartBroker(name string) func(*world, strike) func() {
	return func(w *world, _ strike) func() {
		w.brokers[name].(singleServer).restart(w.t)
		return func() {}
	}
}

// killLeader keeps the node down until another leads in its place.
func killLeader(leader func(cluster, *testing.T, drivers.Route) int) func(*world, strike) func() {
	return func(w *world, s strike) func() {
		c, route := s.target.broker.(cluster), s.target.queue.route()
		node := leader(c, w.t, route)
		mend := c.killNode(w.t, node)
		return func() {
			for deadline := time.Now().Add(patience); leader(c, w.t, route) == node; time.Sleep(10 * poll) {
				require.True(w.t, time.Now().Before(deadline), "no other node took the lead")
			}
			mend()
		}
	}
}

func thenKill(first fault) func(*world, strike) func() {
	return func(w *world, s strike) func() {
		mend := first.inject(w, s)
		return func() {
			s.victim.Kill()
			mend()
			s.victim.Restart()
		}
	}
}

// injectFullDisk lasts until the gateway has refused a report for it.
func injectFullDisk(w *world, s strike) func() {
	restartWith := func(minFreeDisk string) {
		s.victim.WriteFile("dlq.yaml", w.config("sqlite:"+w.disk.store(), minFreeDisk))
		s.victim.Restart()
	}
	before, free := w.fleet.refusals.Load(), func() { restartWith(usualMinFreeDisk) }
	if w.disk.mounted {
		free = w.disk.fill(w.t)
	} else {
		restartWith("1000000GiB")
	}
	// A wave can still fit in space that the store already has.
	var lastWave time.Time
	require.Eventually(w.t, func() bool {
		if time.Since(lastWave) > 3*time.Second {
			lastWave = time.Now()
			w.wave()
		}
		return w.fleet.refusals.Load() > before
	}, patience, poll, "a full disk refused no report")
	return free
}

// quota is how often a fault strikes in the short and the full run.
type quota struct {
	fault
	short, full int
}

// strike is one entry of a schedule.
type strike struct {
	fault
	victim replica
	// node is the victim in a broker's cluster.
	node int
	// The fault comes delay after the target's consumer has signalled moment.
	target          *application
	moment          chan struct{}
	delay, duration time.Duration
}

// schedule depends only on its arguments and on the world's setup.
func (w *world) schedule(quotas []quota, full bool, seed uint64) []strike {
	random := rand.New(rand.NewPCG(seed, uint64(len(w.fleet.replicas))<<32))
	var strikes []strike
	for _, q := range quotas {
		count := q.short
		if full {
			count = q.full
		}
		for range count {
			target := w.applications[random.IntN(len(w.applications))]
			strikes = append(strikes, strike{
				fault: q.fault, victim: w.fleet.replicas[random.IntN(len(w.fleet.replicas))],
				target: target, moment: []chan struct{}{target.failing, target.resent}[random.IntN(2)],
				delay:    time.Duration(random.Int64N(int64(2 * time.Millisecond))),
				duration: 300*time.Millisecond + time.Duration(random.Int64N(int64(time.Second))),
			})
		}
	}
	random.Shuffle(len(strikes), func(i, j int) { strikes[i], strikes[j] = strikes[j], strikes[i] })
	for i := range strikes {
		strikes[i].node = random.IntN(clusterNodes)
	}
	return strikes
}

// maxBacklog keeps a slow machine from falling ever further behind the waves.
const maxBacklog = 2000

// endure sends a wave before each fault and another during it. It returns the
// faults that struck, by name, which is all of them unless traffic stalled.
func (w *world) endure(strikes []strike) map[string]int {
	struck := map[string]int{}
	for i, s := range strikes {
		deadline := time.Now().Add(patience)
		for w.backlog() > maxBacklog && time.Now().Before(deadline) {
			time.Sleep(poll)
		}
		select {
		case <-s.moment: // That one is over.
		default:
		}
		w.wave()
		select {
		case <-s.moment:
		case <-time.After(time.Until(deadline)):
			w.t.Errorf("traffic stalled before fault %d (%s), with a backlog of %d; it waited for %s", i+1, s.name, w.backlog(), s.target.name)
			w.logRoutes()
			return struck
		}
		time.Sleep(s.delay)
		mend := s.inject(w, s)
		w.wave()
		time.Sleep(s.duration)
		mend()
		struck[s.name]++
		w.t.Logf("%s fault %d: %s, after a message of %s; backlog %d", time.Now().Format(time.TimeOnly), i+1, s.name, s.target.name, w.backlog())
	}
	return struck
}
