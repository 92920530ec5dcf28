package store

// seal returns the stored form of bytes that can quote a message.
func (tx *Tx) seal(data []byte) []byte { return data }

// sealText is seal for a TEXT column.
func (tx *Tx) sealText(text string) string { return text }

// open undoes seal. The result may share memory with stored.
func (s *session) open(stored []byte) []byte { return stored }

// openText undoes sealText.
func (s *session) openText(stored string) string { return stored }
