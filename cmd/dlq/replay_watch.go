package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	"github.com/dlq-gateway/dlq/cmd/dlq/internal/flagvalue"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	pollInterval = 250 * time.Millisecond
	// logInterval spaces out progress lines where no terminal can redraw them.
	logInterval = 5 * time.Second
	// patience is long enough for a gateway to restart.
	patience = time.Minute
)

// persist repeats a call that is safe to repeat while the gateway is away.
func persist(ctx context.Context, call func() error) error {
	err := call()
	if unavailable(err) && ctx.Err() == nil {
		stderr.Line("The gateway is unavailable. Trying for up to %s.", display.Duration(patience))
	}
	for deadline := time.Now().Add(patience); unavailable(err) && time.Now().Before(deadline) && waitToPoll(ctx); {
		err = call()
	}
	return err
}

// waitToPoll returns false if the context ends first.
func waitToPoll(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pollInterval):
		return true
	}
}

func addWaitFlag(cmd *cobra.Command, wait **durationpb.Duration) {
	flagvalue.Duration(cmd, wait, "wait", "once it is done, watch this long for letters that come back, and fail if too many do")
}

// watchReplay follows a replay until it stops running or the user detaches. Once it is
// done, it goes on for up to wait, while letters may still come back.
func watchReplay(ctx context.Context, c *apiClient, replay *dlqv1.Replay, wait time.Duration) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	id := replay.GetId()
	stderr.Line("Watching replay %s. Ctrl-C detaches and leaves it running.", id)

	var waitUntil time.Time
	worthWatching := func() bool {
		if replay.GetState() != dlqv1.ReplayState_REPLAY_STATE_DONE {
			return replay.GetState() == dlqv1.ReplayState_REPLAY_STATE_RUNNING || replay.GetState() == awaitingApproval
		}
		if waitUntil.IsZero() {
			waitUntil = time.Now().Add(wait)
		}
		counts := replay.GetCounts()
		return time.Now().Before(waitUntil) && counts.GetReturned()+counts.GetResolved() < counts.GetSent() && !tooManyCameBack(replay)
	}
	var logged time.Time
	for worthWatching() {
		if stderr.Terminal() {
			stderr.Status(progressLine(replay))
		} else if time.Since(logged) >= logInterval {
			stderr.Line("%s", progressLine(replay))
			logged = time.Now()
		}
		waitToPoll(ctx)
		err := persist(ctx, func() error {
			found, err := c.replays.GetReplay(ctx, &dlqv1.GetReplayRequest{Id: id})
			replay = found.GetReplay()
			return err
		})
		if ctx.Err() != nil {
			return exitf(exitDetached, "detached; replay %s goes on. Come back with `%s`, or stop it with `%s`",
				id, c.hint("replays watch", id), c.hint("replays pause", id))
		}
		if err != nil {
			return fmt.Errorf("lost sight of replay %s; come back with `%s`: %w", id, c.hint("replays watch", id), err)
		}
	}
	if stderr.Terminal() {
		stderr.Status(progressLine(replay))
		stderr.EndStatus()
	}
	c.show(&dlqv1.GetReplayResponse{Replay: replay}, func() {
		stdout.Line("Replay %s is %s: %s.", id, display.Word(replay.GetState()), describeCounts(replay.GetCounts()))
		stdout.Section("Skipped", skipTable(replay).String())
	})
	return replayOutcome(c, replay, wait > 0)
}

func tooManyCameBack(replay *dlqv1.Replay) bool {
	return float64(replay.GetCounts().GetReturned()) > replay.GetMaxReturnRatio()*float64(replay.GetCounts().GetSent())
}

// replayOutcome is an error if a replay that has stopped needs a person. After a wait for
// returns, the replay's own ratio says how many are too many. Without one, any is.
func replayOutcome(c *apiClient, replay *dlqv1.Replay, waited bool) error {
	id, counts := replay.GetId(), replay.GetCounts()
	state := display.Join(": ", display.Word(replay.GetState()), replay.GetStateDetail())
	switch {
	case replay.GetState() == dlqv1.ReplayState_REPLAY_STATE_PAUSED:
		return exitf(exitAttention, "the replay is %s. Go on with `%s`", state, c.hint("replays resume", id))
	case replay.GetState() != dlqv1.ReplayState_REPLAY_STATE_DONE:
		return exitf(exitAttention, "the replay is %s", state)
	case waited && tooManyCameBack(replay):
		return exitf(exitAttention, "%d of %d letters came back, more than %.3g%%. See which with `%s`",
			counts.GetReturned(), counts.GetSent(), 100*replay.GetMaxReturnRatio(), c.hint("replays items", id))
	case counts.GetFailed()+counts.GetInDoubt() > 0, !waited && counts.GetReturned() > 0:
		return exitf(exitAttention, "some letters were refused, are in doubt or came back. See which with `%s`", c.hint("replays items", id))
	}
	return nil
}

func progressLine(replay *dlqv1.Replay) string {
	const width = 20
	counts := replay.GetCounts()
	percent := int64(100)
	if selected := counts.GetSelected(); selected > 0 {
		percent = min(100, max(0, 100*(selected-counts.GetPending())/selected))
	}
	filled := int(percent) * width / 100
	line := fmt.Sprintf("[%s%s] %3d%%  %s", strings.Repeat("#", filled), strings.Repeat(".", width-filled), percent, describeCounts(counts))
	if left := replay.GetEstimatedDuration().AsDuration().Round(time.Second); left > 0 {
		line += ", " + display.Duration(left) + " left"
	}
	if replay.GetState() == dlqv1.ReplayState_REPLAY_STATE_DONE {
		return line + "; done sending"
	}
	return display.Join("; ", line, replay.GetStateDetail())
}
