import pytest

from runner.cases.source.census import take_census

SAMPLES = {
    "a.py": (
        "LIMIT = 1\nstate = 2\n@wrap\ndef run(arg):\n    def inner(): pass\n"
        "class Box:\n    size = 1\n    @wrap\n    def open(self):\n        self.lid = 1\n",
        "LIMIT:constant state:variable run:function inner:other Box:type size:other open:method lid:other",
    ),
    "a.go": (
        "package p\nconst A, B = 1, 2\nvar (\n v = 1\n)\ntype Box struct{ lid int }\n"
        "func (b *Box) Open() { x := 1 }\nfunc Run() { type in int }\n",
        "p:other A:constant B:constant v:variable Box:type lid:other Open:method x:other "
        "Run:function in:other",
    ),
    "a.rs": (
        "const N: u8 = 1;\nstruct Box { lid: u8 }\nimpl Box { fn open() {} }\nenum E { One }\n"
        "fn run() {}\nmod tests { fn check() {} }\nmake! { fn made() {} }\n",
        "N:constant Box:type lid:other open:method E:type One:other run:function tests:other check:other "
        "made:other",
    ),
    "a.tsx": (
        "export const View = () => <p/>;\nconst N = { key: 1, go() {} };\nlet v = 1;\n"
        "export interface Shape { side: number }\nexport default class Box { open() { const x = 1; } }\n",
        "View:function N:constant key:other go:other v:variable Shape:type side:other Box:type open:method "
        "x:other",
    ),
    "a.js": (
        "const fs = require('fs');\nconst { join } = fs;\nfunction run() {}\nexports.go = run;\n",
        "fs:other join:other run:function go:other",
    ),
    "a.c": (
        "#define N 1\ntypedef struct box { int lid; } box_t;\nint later(void);\n"
        "char *run(void) { int x = 1; }\n",
        "N:other box:type lid:other box_t:type later:other run:function x:other",
    ),
    "a.cpp": (
        "namespace n {\nclass Box { int lid; Box() {} void open() {} int later(); };\n"
        "int Box::later() { int x = 1; }\nBox::Box(int) {}\ntemplate <class T> T& pick(T& a) {}\nusing Id = int;\n}\n",
        "n:other Box:type lid:other open:method later:other later:method x:other Box:other "
        "pick:function a:other Id:type",
    ),
    "a.h": ("#ifndef A\n#define A\nclass Box { void open() {} };\n#endif\n", "A:other Box:type open:method"),
    "A.cs": (
        "namespace N { class Box { int lid; int Size { get; } Box() {} void Open() { var x = 1; } class In {} } }\n",
        "Box:type lid:other Size:other Open:method x:other In:other",
    ),
    "B.cs": ("namespace N.M;\nclass Box { void Open() {} }\n", "Box:type Open:method"),
    "a.rb": (
        "module Shop\n  LIMIT = 1\n  class Till::Box\n    attr_reader :lid\n    def open\n      x = 1\n    end\n"
        "    def self.make; end\n  end\nend\ndef run; end\n",
        "Shop:type LIMIT:constant Box:type lid:other open:method x:other make:method run:function",
    ),
    "A.java": (
        "class Box { int lid; Box() {} void open() {} class In {} }\n",
        "Box:type lid:other open:method In:other",
    ),
}


@pytest.mark.parametrize("file", SAMPLES)
def test_declarations_and_their_kinds(file):
    source, expected = SAMPLES[file]
    census = take_census(file, source.encode())
    assert [f"{each.name}:{each.kind}" for each in census.declarations] == expected.split()
    assert census.clean


def test_words_that_only_comments_and_strings_hold():
    assert take_census("a.py", b"# note both\nboth = f'text {code}'\n").prose_words == {b"note", b"text"}
