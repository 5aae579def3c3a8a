// Writes a SCIP index of the Go packages under the current folder, with Go's own type checker.
// An import that is neither in the repo nor in the standard library stays unresolved.
//
// Usage: go run go_key.go OUTPUT
package main

import (
	"encoding/binary"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"log"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

var moduleLine = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)

type folder struct {
	code, tests, outerTests []*ast.File
	checked                 *types.Package
	isChecking              bool
}

type indexer struct {
	fset     *token.FileSet
	folders  map[string]*folder // By import path.
	standard types.Importer
	symbols  map[token.Pos]string // By where the name is declared.
	// By name and signature: the symbols of such methods, and whether each is an interface's.
	methods map[string]map[string]bool
}

func main() {
	build.Default.CgoEnabled = false
	fset := token.NewFileSet()
	x := indexer{
		fset, map[string]*folder{}, importer.ForCompiler(fset, "source", nil),
		map[token.Pos]string{}, map[string]map[string]bool{},
	}
	if err := x.parse(); err != nil {
		log.Fatal(err)
	}
	index := sized(1, sized(2, sized(1, []byte("go/types")), sized(2, []byte(runtime.Version()[2:]))))
	for _, name := range slices.Sorted(maps.Keys(x.folders)) {
		each := x.folders[name]
		index = append(index, x.documents(name, slices.Concat(each.code, each.tests))...)
		index = append(index, x.documents(name+"_test", each.outerTests)...)
	}
	if err := os.WriteFile(os.Args[1], append(index, x.relationships()...), 0o644); err != nil {
		log.Fatal(err)
	}
}

// parse reads the files that a build on this machine would, with their tests.
func (x *indexer) parse() error {
	importPaths := map[string]string{}
	return filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if name := entry.Name(); dir != "." && (name == "vendor" || name == "testdata" || strings.ContainsAny(name[:1], "._")) {
			return filepath.SkipDir
		}
		name := path.Join(importPaths[filepath.Dir(dir)], entry.Name())
		module, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
		if found := moduleLine.FindSubmatch(module); found != nil && x.folders[string(found[1])] == nil {
			name = string(found[1])
		}
		importPaths[dir] = name
		listed, _ := build.ImportDir(dir, 0) // With an error, it still lists what it could read.
		x.folders[name] = &folder{
			code:       x.parseFiles(name, dir, listed.GoFiles),
			tests:      x.parseFiles(name, dir, listed.TestGoFiles),
			outerTests: x.parseFiles(name+"_test", dir, listed.XTestGoFiles),
		}
		return nil
	})
}

func (x *indexer) parseFiles(pkg, dir string, names []string) (files []*ast.File) {
	for _, name := range names {
		if file, _ := parser.ParseFile(x.fset, filepath.Join(dir, name), nil, parser.SkipObjectResolution); file != nil {
			x.nameSymbols("go . repo . `"+pkg+"`/", file)
			files = append(files, file)
		}
	}
	return files
}

// nameSymbols names what other files can refer to. All else is local.
func (x *indexer) nameSymbols(prefix string, file *ast.File) {
	for _, declaration := range file.Decls {
		switch declaration := declaration.(type) {
		case *ast.FuncDecl:
			owner := ""
			if declaration.Recv != nil && len(declaration.Recv.List) > 0 {
				receiver, _, _ := strings.Cut(types.ExprString(declaration.Recv.List[0].Type), "[")
				owner = strings.Trim(receiver, "*()") + "#"
			}
			x.symbols[declaration.Name.Pos()] = prefix + owner + declaration.Name.Name + "()."
		case *ast.GenDecl:
			for _, spec := range declaration.Specs {
				switch spec := spec.(type) {
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						x.symbols[name.Pos()] = prefix + name.Name + "."
					}
				case *ast.TypeSpec:
					x.nameType(prefix+spec.Name.Name+"#", spec)
				}
			}
		}
	}
}

func (x *indexer) nameType(symbol string, spec *ast.TypeSpec) {
	x.symbols[spec.Name.Pos()] = symbol
	members, suffix := &ast.FieldList{}, "."
	switch body := spec.Type.(type) {
	case *ast.StructType:
		members = body.Fields
	case *ast.InterfaceType:
		members, suffix = body.Methods, "()."
	}
	for _, member := range members.List {
		for _, name := range member.Names {
			x.symbols[name.Pos()] = symbol + name.Name + suffix
		}
	}
}

func (x *indexer) Import(name string) (*types.Package, error) {
	if each := x.folders[name]; each != nil && len(each.code) > 0 && !each.isChecking {
		if each.checked == nil {
			each.isChecking = true
			each.checked = x.check(name, each.code, nil)
			each.isChecking = false
		}
		return each.checked, nil
	}
	if _, err := os.Stat(filepath.Join(build.Default.GOROOT, "src", name)); err != nil {
		return nil, err
	}
	return x.standard.Import(name)
}

func (x *indexer) check(name string, files []*ast.File, info *types.Info) *types.Package {
	config := types.Config{Importer: x, IgnoreFuncBodies: info == nil, Error: func(error) {}}
	checked, _ := config.Check(name, x.fset, files, info)
	return checked
}

func (x *indexer) documents(name string, files []*ast.File) (documents []byte) {
	info := types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	x.check(name, files, &info)
	for _, file := range files {
		const utf8Columns = 1
		document := slices.Concat(sized(1, []byte(x.fset.File(file.Pos()).Name())), number(6, utf8Columns))
		ast.Inspect(file, func(node ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok {
				// An embedded field is both, and counts as a use of its type.
				if used := info.Uses[name]; used != nil {
					document = append(document, x.occurrence(name, used, 0)...)
				} else if defined := info.Defs[name]; defined != nil {
					document = append(document, x.occurrence(name, defined, 1)...)
				}
			}
			return true
		})
		documents = append(documents, sized(2, document)...)
	}
	return documents
}

func (x *indexer) occurrence(name *ast.Ident, object types.Object, roles int) []byte {
	// Engines differ on whether a use of an embedded field is one of its type.
	if field, ok := object.(*types.Var); ok && field.Embedded() {
		return nil
	}
	symbol := x.symbol(object)
	if method, ok := object.(*types.Func); ok && method.Signature().Recv() != nil {
		shape := shapeOf(method.Origin())
		if x.methods[shape] == nil {
			x.methods[shape] = map[string]bool{}
		}
		x.methods[shape][symbol] = types.IsInterface(method.Signature().Recv().Type())
	}
	at := x.fset.PositionFor(name.Pos(), false)
	span := slices.Concat(number(1, at.Line-1), number(2, at.Column-1), number(3, at.Column-1+len(name.Name)))
	return sized(2, sized(8, span), sized(2, []byte(symbol)), number(3, roles))
}

func (x *indexer) symbol(object types.Object) string {
	if symbol, ok := x.symbols[object.Pos()]; ok {
		return symbol
	}
	if file := x.fset.File(object.Pos()); file == nil || filepath.IsAbs(file.Name()) {
		return fmt.Sprintf("go . std . %d/%s.", object.Pos(), object.Name())
	}
	if _, ok := object.(*types.Func); ok { // A method of an interface without a name.
		return fmt.Sprintf("go . repo . %d/%s().", object.Pos(), object.Name())
	}
	return fmt.Sprintf("local %d", object.Pos())
}

// shapeOf counts parameters and results, whose types may come from an import that is missing.
func shapeOf(method *types.Func) string {
	return fmt.Sprint(method.Name(), method.Signature().Params().Len(), method.Signature().Results().Len())
}

// relationships ties each interface's method to every method that could implement it.
func (x *indexer) relationships() []byte {
	var document []byte
	for _, shape := range slices.Sorted(maps.Keys(x.methods)) {
		symbols := slices.Sorted(maps.Keys(x.methods[shape]))
		for _, symbol := range symbols {
			if x.methods[shape][symbol] {
				described := sized(1, []byte(symbol))
				for _, other := range symbols {
					described = append(described, sized(4, sized(1, []byte(other)), number(3, 1))...)
				}
				document = append(document, sized(3, described)...)
			}
		}
	}
	return sized(2, sized(1, []byte("go.mod")), document)
}

func number(field, value int) []byte {
	return binary.AppendUvarint([]byte{byte(field << 3)}, uint64(value))
}

func sized(field int, parts ...[]byte) []byte {
	content := slices.Concat(parts...)
	return append(binary.AppendUvarint([]byte{byte(field<<3 | 2)}, uint64(len(content))), content...)
}
