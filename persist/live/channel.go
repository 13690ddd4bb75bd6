//go:build !js

package live

// listen has nothing to listen to natively, where web.Live calls the attachment directly.
func (*Attachment) listen() (stop func()) { return func() {} }
