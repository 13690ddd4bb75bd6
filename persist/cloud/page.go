//go:build !js

package cloud

func watchPage(func(hidden bool)) (stop func()) { return func() {} }
