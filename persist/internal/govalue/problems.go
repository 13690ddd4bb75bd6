package govalue

import (
	"strconv"
)

// Problems gathers errors, so that a game's author can mend them all before trying again.
type Problems struct{ all []error }

// Add notes an error, if it is not nil. One that came from [Problems.Err] counts as its parts.
func (p *Problems) Add(err error) {
	if list, ok := err.(*Problems); ok { //nolint:errorlint // a wrapper's words would be lost
		p.all = append(p.all, list.all...)
	} else if err != nil {
		p.all = append(p.all, err)
	}
}

// Err returns nil, the only error, or one that lists them all.
func (p *Problems) Err() error {
	switch len(p.all) {
	case 0:
		return nil
	case 1:
		return p.all[0]
	}
	return &Problems{p.all}
}

// Unwrap lets errors.Is find the kind of each.
func (p *Problems) Unwrap() []error { return p.all }

func (p *Problems) Error() string {
	const most = 100
	text := strconv.Itoa(len(p.all)) + " problems:"
	for _, err := range p.all[:min(len(p.all), most)] {
		text += "\n\t" + err.Error()
	}
	if len(p.all) > most {
		text += "\n\tand " + strconv.Itoa(len(p.all)-most) + " more"
	}
	return text
}
