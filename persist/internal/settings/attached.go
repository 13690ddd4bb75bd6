package settings

// Attached is embedded in persist.Summary, so that package cloud can fill it in too. It is the blob of a slot's
// attachments, as a string because a Summary can be compared.
type Attached struct{ blob string }

// NewAttached holds a copy of a blob of attachments.
func NewAttached(blob []byte) Attached { return Attached{string(blob)} }

// AttachedTo returns a copy of the blob.
func AttachedTo(a Attached) []byte { return []byte(a.blob) }

func (a *Attached) attach(blob []byte) { *a = NewAttached(blob) }

// Attach gives a *persist.Summary its attachments.
func Attach(summary interface{ attach([]byte) }, blob []byte) { summary.attach(blob) }
