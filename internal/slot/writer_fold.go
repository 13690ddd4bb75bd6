package slot

import (
	"context"
	"fmt"
	"slices"
)

func (w *Writer) foldLoop(ctx context.Context) {
	for {
		w.mu.Lock()
		due := w.foldDue() || w.foldsDone < w.foldsAsked || w.unpruned != nil
		w.mu.Unlock()
		if due {
			if !w.retry(ctx, &w.folds, w.foldAndPrune) {
				return
			}
			continue
		}
		select {
		case <-w.folds.wake:
		case <-ctx.Done():
			return
		}
	}
}

// foldDue is called with the mutex held.
func (w *Writer) foldDue() bool {
	return !w.config.Manual &&
		(w.foldsDone < w.foldsAsked || len(w.log) >= w.config.FoldChunks || w.logBytes() > max(w.checkpoint, w.config.FoldBytes))
}

// foldAndPrune reports a failure to prune, which would fill the store, but keeps no caller waiting for it.
func (w *Writer) foldAndPrune(ctx context.Context) (err error) {
	w.mu.Lock()
	asked, due := w.foldsAsked, w.foldDue()
	w.mu.Unlock()
	if due {
		if err := w.fold(ctx); err != nil {
			return err
		}
	}
	w.mu.Lock()
	e := w.unpruned
	w.mu.Unlock()
	if e != nil {
		err = w.slot.prune(ctx, *e)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.foldsDone = asked; err != nil {
		return fmt.Errorf("prune: %w", err)
	}
	if w.folds.err = nil; w.unpruned == e {
		w.unpruned = nil
	}
	return nil
}

// fold folds the durable chunks, if there are any.
func (w *Writer) fold(ctx context.Context) error {
	if err := w.takeHead(ctx); err != nil {
		return err
	}
	defer w.releaseHead()
	w.mu.Lock()
	at, count := w.at, len(w.log)
	w.mu.Unlock()
	if count == 0 {
		return nil
	}
	result, err := w.slot.fold(ctx, at)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		w.damaged = w.damaged || Salvageable(err)
		return fmt.Errorf("fold: %w", err)
	}
	w.version, w.checkpoint, w.log, w.unpruned = result.version, result.size, slices.Delete(w.log, 0, count), &result.envelope
	return nil
}

func (w *Writer) takeHead(ctx context.Context) error {
	select {
	case w.head <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *Writer) releaseHead() { <-w.head }
