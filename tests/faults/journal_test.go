package faults

import "sync"

// journal is what the producers and consumers of a run have seen.
type journal struct {
	mu           sync.Mutex
	publications []Publication
	deliveries   []Delivery
	// handled has each message that a broker confirmed or delivered.
	handled map[string]bool
	backlog int
}

func (j *journal) published(p Publication) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.publications = append(j.publications, p)
	if p.Confirmed {
		j.expect(p.ID)
	}
}

func (j *journal) delivered(d Delivery) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.deliveries = append(j.deliveries, d)
	j.expect(d.ID)
	if d.Handled && !j.handled[d.ID] {
		j.handled[d.ID] = true
		j.backlog--
	}
}

func (j *journal) expect(id string) {
	if _, known := j.handled[id]; !known {
		j.handled[id] = false
		j.backlog++
	}
}

// progress returns how many deliveries there have been, and how many messages await a success.
func (j *journal) progress() (deliveries, backlog int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.deliveries), j.backlog
}
