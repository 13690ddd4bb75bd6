// Dist builds the archives of a release. "make dist" runs it at the root of the repository.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing/fstest"
)

func main() {
	log.SetFlags(0)
	var r release
	flag.StringVar(&r.out, "out", "dist", "the folder for the archives")
	flag.StringVar(&r.version, "version", "devel", "the version in their names")
	site := flag.String("site", "build/site", "the folder that make site filled")
	flag.Parse()
	if err := r.build(*site, flag.Args()); err != nil {
		log.Fatal("dist: ", err)
	}
}

type release struct {
	out, version string
	sums         []byte
}

func (r *release) build(site string, platforms []string) error {
	if err := os.MkdirAll(r.out, 0o777); err != nil {
		return err
	}
	for _, platform := range platforms {
		if err := r.addCommand(platform); err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
	}
	if err := r.addViewer(site); err != nil {
		return fmt.Errorf("the viewer: %w", err)
	}
	return os.WriteFile(filepath.Join(r.out, "SHA256SUMS"), r.sums, 0o666)
}

func (r *release) addCommand(platform string) error {
	system, arch, ok := strings.Cut(platform, "/")
	if !ok {
		return errors.New("write a platform as OS/ARCH, such as linux/amd64")
	}
	program, ending := "cairn", ".tar.gz"
	if system == "windows" {
		program, ending = "cairn.exe", ".zip"
	}
	dir, err := os.MkdirTemp("", "cairn-dist")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	t := target{system, arch}
	path := filepath.Join(dir, program)
	if _, err := t.goCommand("build", "-trimpath", "-ldflags=-s -w", "-o", path, "./cmd/cairn"); err != nil {
		return err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return r.add(system+"-"+arch, ending, fstest.MapFS{program: {Data: data, Mode: 0o755}}, t, "./cmd/cairn")
}

func (r *release) addViewer(site string) error {
	files, err := readFolder(site)
	if err != nil {
		return err
	}
	return r.add("viewer", ".zip", files, target{"js", "wasm"}, "./wasm/viewer", "./wasm/viewer-full")
}

// add writes an archive of files, with the licences of what the packages link.
func (r *release) add(kind, ending string, files fstest.MapFS, t target, packages ...string) error {
	own, err := os.ReadFile("LICENSE")
	if err != nil {
		return err
	}
	others, err := t.licences(packages)
	if err != nil {
		return err
	}
	files["LICENSE"] = &fstest.MapFile{Data: own}
	files["THIRD-PARTY-LICENSES"] = &fstest.MapFile{Data: others}
	name := "cairn-" + r.version + "-" + kind
	data, err := pack(name, ending, files)
	if err != nil {
		return err
	}
	name += ending
	r.sums = fmt.Appendf(r.sums, "%x  %s\n", sha256.Sum256(data), name)
	fmt.Println(filepath.Join(r.out, name))
	return os.WriteFile(filepath.Join(r.out, name), data, 0o666)
}

type target struct{ system, arch string }

// goCommand builds without cgo, so that a program needs no library of the machine that built it.
func (t target) goCommand(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.system, "GOARCH="+t.arch)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(out)), nil
}
