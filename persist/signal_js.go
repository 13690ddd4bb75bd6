package persist

// A page gets no signals.

func watchSignals(*Slot)  {}
func ignoreSignals(*Slot) {}
