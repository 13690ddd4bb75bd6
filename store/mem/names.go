package mem

import (
	"slices"
	"sort"
	"strings"
)

// pageSize is the most names that one page holds.
const pageSize = 512

// names is a sorted set. It is kept in pages, none of them empty, so that a change moves few names.
type names struct{ pages [][]string }

// search returns the place of the first name that is not before name. That may be the end of the last page.
// The set must not be empty.
func (n *names) search(name string) (page, index int) {
	page = sort.Search(len(n.pages)-1, func(i int) bool { return n.pages[i][len(n.pages[i])-1] >= name })
	return page, sort.SearchStrings(n.pages[page], name)
}

// add adds a name that is not in the set.
func (n *names) add(name string) {
	if len(n.pages) == 0 {
		n.pages = [][]string{{name}}
		return
	}
	page, index := n.search(name)
	grown := slices.Insert(n.pages[page], index, name)
	n.pages[page] = grown
	if len(grown) > pageSize {
		half := len(grown) / 2
		n.pages[page] = grown[:half:half]
		n.pages = slices.Insert(n.pages, page+1, grown[half:])
	}
}

// remove removes a name that is in the set.
func (n *names) remove(name string) {
	page, index := n.search(name)
	n.pages[page] = slices.Delete(n.pages[page], index, index+1)
	if len(n.pages[page]) == 0 {
		n.pages = slices.Delete(n.pages, page, page+1)
	}
}

// withPrefix returns the names that start with prefix, in order.
func (n *names) withPrefix(prefix string) (found []string) {
	if len(n.pages) == 0 {
		return nil
	}
	first, index := n.search(prefix)
	for _, page := range n.pages[first:] {
		for _, name := range page[index:] {
			if !strings.HasPrefix(name, prefix) {
				return found
			}
			found = append(found, name)
		}
		index = 0
	}
	return found
}
