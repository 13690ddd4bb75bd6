package file

// AsOnWindows makes a store refuse the names that Windows cannot hold.
func (s *Store) AsOnWindows() *Store {
	s.windows = true
	return s
}
