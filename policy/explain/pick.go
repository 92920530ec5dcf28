package explain

// PickVaried returns up to limit messages that differ from each other as much as possible,
// by the order given to Add. Each next one brings the most shapes and common values that
// those before it lack.
func (s *Sample) PickVaried(limit int) (orders []int) {
	const shapeWeight = 5
	type trait struct {
		rows   rowSet
		weight int
	}
	var traits []trait
	var visit func(f *field)
	visit = func(f *field) {
		if !s.isComparable(f) {
			return
		}
		for _, rows := range append(f.byKind[:], f.absentRows()) {
			if len(rows) > 0 {
				traits = append(traits, trait{newRowSet(len(s.side), rows), shapeWeight})
			}
		}
		if len(f.byValue) <= fewValues {
			for _, rows := range f.byValue {
				traits = append(traits, trait{newRowSet(len(s.side), rows), 1})
			}
		}
		for _, child := range f.children {
			visit(child)
		}
	}
	for _, root := range s.root.children {
		visit(root)
	}

	picked := newRowSet(len(s.side), nil)
	for len(orders) < min(limit, len(s.side)) {
		gains := make([]int, len(s.side))
		for _, t := range traits {
			if t.rows.countIn(picked) > 0 {
				continue
			}
			for row := range gains {
				if t.rows.has(int32(row)) {
					gains[row] += t.weight
				}
			}
		}
		best := -1
		for row, gain := range gains {
			if !picked.has(int32(row)) && (best < 0 || gain > gains[best]) {
				best = row
			}
		}
		picked.add(int32(best))
		orders = append(orders, s.order[best])
	}
	return orders
}
