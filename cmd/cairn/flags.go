//go:build !js

package main

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// A tickFlag picks a moment. Unless it is given, that is the newest.
type tickFlag struct {
	tick  uint64
	given bool
}

func (t *tickFlag) flag(cmd *cobra.Command) {
	cmd.Flags().Var(t, "tick", "use the last commit at or before this tick, and not the newest")
}

func (t *tickFlag) Type() string { return "N" }

func (t *tickFlag) String() string {
	if !t.given {
		return ""
	}
	return strconv.FormatUint(t.tick, 10)
}

func (t *tickFlag) Set(text string) (err error) {
	if t.tick, err = strconv.ParseUint(text, 10, 64); err != nil {
		return errors.New("a tick is a whole number from 0 up; 'cairn log' lists them")
	}
	t.given = true
	return nil
}

// A limitFlag is a positive number, with K, M or G for powers of 1024.
type limitFlag struct{ n *int }

const limitUnits = "KMG"

func (l limitFlag) Type() string { return "N" }

func (l limitFlag) String() string {
	if l.n == nil {
		return ""
	}
	n, unit := *l.n, ""
	for i := 0; i < len(limitUnits) && n > 0 && n%1024 == 0; i++ {
		n, unit = n/1024, limitUnits[i:i+1]
	}
	return strconv.Itoa(n) + unit
}

func (l limitFlag) Set(text string) error {
	// 64M, 64MB and 64MiB are the same.
	text = strings.TrimSuffix(strings.ToUpper(text), "B")
	text = strings.TrimSuffix(text, "I")
	shift := 0
	for i := range limitUnits {
		if digits, ok := strings.CutSuffix(text, limitUnits[i:i+1]); ok {
			text = digits
			shift = 10 * (i + 1)
			break
		}
	}
	n, err := strconv.Atoi(text)
	if err != nil || n <= 0 || n > math.MaxInt/8>>shift {
		return errors.New("a limit is a positive number, such as 5000, 64M or 2G")
	}
	*l.n = n << shift
	return nil
}
