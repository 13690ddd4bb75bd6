//go:build !js

package gen

import (
	"bytes"
	"fmt"
	"go/format"
	"strings"
)

func write(pkg, constraint, handles string, registered []registration, enums []enum) ([]byte, error) {
	var b bytes.Buffer
	b.WriteString(header)
	if constraint != "" {
		fmt.Fprintf(&b, "\n//go:build %s\n", constraint)
	}
	fmt.Fprintf(&b, "\npackage %s\n\nimport (\n%q\n", pkg, ecsPath)
	if len(enums) > 0 {
		fmt.Fprintf(&b, "%q\n", module+"/persist")
	}
	fmt.Fprintf(&b, ")\n\n// %s holds the handles of this package's types in one world.\ntype %[1]s struct {\n", handles)
	for _, r := range registered {
		fmt.Fprintf(&b, "%s *ecs.%s[%[1]s]\n", r.object.Name(), r.handle)
	}
	fmt.Fprintf(&b, "}\n\n// Register%s adds this package's types to a world. Call it before loading.\n", handles)
	fmt.Fprintf(&b, "func Register%s(world *ecs.World) %[1]s {\n", handles)
	for _, e := range enums {
		fmt.Fprintf(&b, "persist.Enum[%s](world,\n", e.name)
		for _, m := range e.members {
			fmt.Fprintf(&b, "persist.Member(%q, %[1]s", m.Name())
			for _, old := range m.was {
				fmt.Fprintf(&b, ", %q", old)
			}
			b.WriteString("),\n")
		}
		b.WriteString(")\n")
	}
	fmt.Fprintf(&b, "return %s{\n", handles)
	for _, r := range registered {
		args := []string{"world"}
		if r.name != "" {
			args = append(args, fmt.Sprintf("ecs.Name(%q)", r.name))
		}
		fmt.Fprintf(&b, "%s: ecs.Register%s[%[1]s](%[3]s),\n", r.object.Name(), strings.TrimPrefix(r.handle, "Component"), strings.Join(append(args, r.options...), ", "))
	}
	b.WriteString("}\n}\n")
	return format.Source(b.Bytes())
}
