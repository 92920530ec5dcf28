package kafka

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// groupsWait is how long one check waits for a scan of the cluster's groups.
const groupsWait = 10 * time.Second

// sharedTopicFix names the keys that let retries go to a topic.
const sharedTopicFix = "Set fan_out: allow if no one else reads the topic, or if its other readers can take duplicates. " +
	"Otherwise set replay_to to a topic that only this route's consumer reads."

// checkReaders looks at who reads the route's topics. dead can be nil.
func (c *checker) checkReaders(ctx context.Context, src source, dead, to *inspected) {
	wait, cancel := context.WithTimeout(ctx, groupsWait)
	defer cancel()
	g, err := c.broker.groups(wait)
	switch {
	case err != nil:
		c.add(unknown, "groups-unreadable", fmt.Sprintf("Could not tell who else reads the route's topics: %v", err),
			"Check again later. A large cluster can take minutes.")
		g = &groups{}
	case g.hidden:
		c.add(unknown, "groups-unreadable", "This user cannot see every group, so others may read the route's topics.",
			"Allow Describe on the cluster and on all groups.")
	case !slices.Contains(g.readers[src.topic], src.group):
		c.add(warning, "group-not-seen", fmt.Sprintf("Group %q has no member and no committed offset on topic %s.", src.group, src.topic),
			"Check the group's name in source. A consumer that has never run is not seen.")
	}

	if readers := g.readers[to.name]; len(readers) > 1 {
		c.add(warning, "replay-fans-out", fmt.Sprintf("Every group that reads topic %s gets a replay: %s.", to.name, listNames(readers)), sharedTopicFix)
	} else if c.route.ReplayTo == "" {
		c.add(warning, "fan-out-assumed", fmt.Sprintf("Letters are not retried, because topic %s is taken to be shared. "+
			"Kafka cannot list readers that have no group, such as MirrorMaker or Spark.", to.name), sharedTopicFix)
	}
	if dead != nil {
		c.checkOtherConsumers(g, dead.name)
	}
	if slices.Contains(g.share, src.group) {
		c.checkShareGroup(ctx, src.group, dead)
	}
}

// checkOtherConsumers gives a warning and no danger. Reading a topic takes nothing from
// its other readers, and Spring's retry topics always have one that only logs.
func (c *checker) checkOtherConsumers(g *groups, deadLetters string) {
	others := slices.DeleteFunc(slices.Clone(g.readers[deadLetters]), func(group string) bool { return group == c.broker.drainGroup(deadLetters) })
	if len(others) > 0 {
		c.add(warning, "dead-letters-have-consumers", fmt.Sprintf("Other groups read topic %s: %s. If it is a live topic, healthy messages become letters. "+
			"If those groups process or resend dead letters, a replay repeats their work.", deadLetters, listNames(others)),
			"Make sure that dead_letters names a dead-letter topic, and stop the groups that act on it. Those that only watch can stay.")
	}
}

func (c *checker) checkShareGroup(ctx context.Context, group string, dead *inspected) {
	name, known := c.broker.shareDeadLetters(ctx, group)[group]
	switch {
	case !known:
		c.add(unknown, "settings-unreadable", fmt.Sprintf("Could not read the settings of share group %q.", group), "Allow DescribeConfigs on the group.")
	case name == "":
		c.add(warning, "share-dead-letters-off", fmt.Sprintf("Share group %q has no dead-letter topic, so the broker drops what it rejects or gives up on.", group),
			"Set the group's "+shareTopicSetting+", and name that topic in dead_letters.")
	case name != c.route.DeadLetters:
		c.add(danger, "share-dead-letters-elsewhere", fmt.Sprintf("Share group %q writes its dead letters to topic %s, which this route does not drain.", group, name),
			"Set dead_letters to "+name+".")
	case dead != nil && dead.limits != nil && dead.limits.refusesShareGroups:
		c.add(danger, "share-dead-letters-refused", fmt.Sprintf("Topic %s does not take dead letters from share groups, so those of %q are dropped.", name, group),
			"Set the topic's errors.deadletterqueue.group.enable to true.")
	}
}

// listNames joins the first few names.
func listNames(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
