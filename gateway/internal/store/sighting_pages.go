package store

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/match"
)

// The letters of one commit often come from neighbouring places of a queue. Their first
// sightings then share a page, in place of a row each. A page only says which letter may have
// a lookup key. The whole key and its proof are in that letter's own list of sightings.
//
// An entry is the key's slot, and a varint of the letter less first_letter.

// minPageEntries is the fewest sightings that are worth a page.
const minPageEntries = 4

const pageColumns = "sighting_pages (route, name, first_letter, entries)"

var errDamagedPage = errors.New("a row of sighting_pages is damaged")

type sightingPage struct {
	name        string
	firstLetter int64
	entries     []byte
}

func (p *sightingPage) add(slot byte, letter int64) {
	p.entries = binary.AppendVarint(append(p.entries, slot), letter-p.firstLetter)
}

func (p *sightingPage) each(visit func(slot byte, letter int64)) error {
	for rest := p.entries; len(rest) > 0; {
		distance, width := binary.Varint(rest[1:])
		if width <= 0 {
			return errDamagedPage
		}
		visit(rest[0], p.firstLetter+distance)
		rest = rest[1+width:]
	}
	return nil
}

// writePages stores the first sightings that have enough neighbours, and returns the others.
func (tx *Tx) writePages(sightings []match.Sighting) (others []match.Sighting) {
	neighbours := map[identity.Page]int{}
	for _, s := range sightings {
		name, _ := identity.PageOf(s.Lookup)
		neighbours[name]++
	}
	delete(neighbours, identity.Page{})
	pages := map[identity.Page]*sightingPage{}
	for _, s := range sightings {
		name, slot := identity.PageOf(s.Lookup)
		if neighbours[name] < minPageEntries {
			others = append(others, s)
			continue
		}
		if pages[name] == nil {
			pages[name] = &sightingPage{name: name.String(), firstLetter: s.Letter}
		}
		pages[name].add(slot, s.Letter)
	}
	var rows []any
	for _, page := range pages {
		rows = append(rows, tx.Route.ID, []byte(page.name), page.firstLetter, page.entries)
	}
	tx.insert(pageColumns, rows, "")
	return others
}

// slotSet says which slots of a page are meant.
type slotSet [256]bool

// pagesFor returns the pages that could have some lookup keys, and those keys' slots by page.
func (tx *Tx) pagesFor(lookups []string) (pages []sightingPage, slots map[string]*slotSet) {
	slots = map[string]*slotSet{}
	for _, lookup := range lookups {
		page, slot := identity.PageOf(lookup)
		if page == (identity.Page{}) {
			continue
		}
		name := page.String()
		if slots[name] == nil {
			slots[name] = &slotSet{}
		}
		slots[name][slot] = true
	}
	if len(slots) == 0 {
		return nil, nil
	}
	var page sightingPage
	var entries sql.RawBytes
	tx.each("SELECT name, first_letter, entries FROM "+tx.dialect.rowsByKeys("sighting_pages", "name"),
		args(tx.Route.ID, keyList(slices.Collect(maps.Keys(slots)))), args(&page.name, &page.firstLetter, &entries), func() {
			page.entries = slices.Clone(entries)
			pages = append(pages, page)
		})
	return pages, slots
}

// eachPagedSighting visits the sightings that pages have under some lookup keys.
func (tx *Tx) eachPagedSighting(lookups []string, visit func(match.Sighting)) {
	type member struct {
		page   string
		letter int64
	}
	members := map[member]bool{}
	var letters []int64
	pages, slots := tx.pagesFor(lookups)
	for _, page := range pages {
		wanted := slots[page.name]
		tx.fail(page.each(func(slot byte, letter int64) {
			if wanted[slot] {
				members[member{page.name, letter}], letters = true, append(letters, letter)
			}
		}))
	}
	if len(letters) == 0 {
		return
	}
	lookups = slices.Sorted(slices.Values(lookups))
	tx.eachFirstSighting(letters, func(s match.Sighting) {
		page, _ := identity.PageOf(s.Lookup)
		if _, asked := slices.BinarySearch(lookups, s.Lookup); asked && members[member{page.String(), s.Letter}] {
			visit(s)
		}
	})
}

// deleteFromPages takes letters out of the pages of their lookup keys.
func (tx *Tx) deleteFromPages(lookups []string, letters []int64) {
	letters = slices.Sorted(slices.Values(letters))
	pages, _ := tx.pagesFor(lookups)
	for _, page := range pages {
		var kept *sightingPage
		changed := false
		tx.fail(page.each(func(slot byte, letter int64) {
			if _, gone := slices.BinarySearch(letters, letter); gone {
				changed = true
				return
			}
			// An import can bring a deleted id back, so a page is named after a letter that it still has.
			if kept == nil {
				kept = &sightingPage{name: page.name, firstLetter: letter}
			}
			kept.add(slot, letter)
		}))
		if changed {
			tx.exec("DELETE FROM sighting_pages WHERE route = ? AND name = ? AND first_letter = ?", tx.Route.ID, []byte(page.name), page.firstLetter)
		}
		if changed && kept != nil {
			tx.insert(pageColumns, args(tx.Route.ID, []byte(kept.name), kept.firstLetter, kept.entries), "")
		}
	}
}
