// Writes a SCIP index of the Java files under the current folder, with javac's own Tree API.
// A class that is neither in the repo nor in the JDK stays unresolved.
//
// Usage: java JavaKey.java OUTPUT

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.tools.*;

class JavaKey extends TreePathScanner<Void, Void> {
  // No annotation processor runs, since it would be the repo's own code. Missing imports must not stop the analysis.
  static final List<String> OPTIONS = List.of("-proc:none", "-classpath", "", "-XDshould-stop.ifError=FLOW");
  static final int UTF16_COLUMNS = 2;

  final JavacTask task;
  final Trees trees;
  final Map<Element, String> symbols = new HashMap<>();
  final Set<Element> ownPackages = new HashSet<>();
  CompilationUnitTree unit;
  String text;
  Message document;

  JavaKey(JavacTask task) {
    this.task = task;
    this.trees = Trees.instance(task);
  }

  public static void main(String[] arguments) throws IOException {
    Path root = Path.of("").toAbsolutePath();
    List<Path> paths;
    try (var all = Files.walk(root)) {
      paths = all.filter(JavaKey::isSource).sorted().toList();
    }
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(problem -> {}, null, StandardCharsets.UTF_8);
    var sources = files.getJavaFileObjectsFromPaths(paths);
    var task = (JavacTask) compiler.getTask(Writer.nullWriter(), files, problem -> {}, OPTIONS, null, sources);
    var units = task.parse();
    task.analyze();
    var key = new JavaKey(task);
    units.forEach(unit -> key.ownPackages.add(key.trees.getElement(new TreePath(unit))));
    var tool = new Message().text(1, "javac").text(2, System.getProperty("java.version"));
    var index = new Message().child(1, new Message().child(2, tool));
    for (CompilationUnitTree unit : units) {
      index.child(2, key.document(unit, root.relativize(files.asPath(unit.getSourceFile()))));
    }
    Files.write(Path.of(arguments[0]), index.toByteArray());
  }

  static boolean isSource(Path path) {
    return path.toString().endsWith(".java")
        && !path.endsWith("module-info.java")
        && Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS);
  }

  Message document(CompilationUnitTree unit, Path path) throws IOException {
    this.unit = unit;
    text = unit.getSourceFile().getCharContent(true).toString();
    document = new Message().text(1, path.toString()).number(6, UTF16_COLUMNS);
    scan(unit, null);
    return document;
  }

  @Override
  public Void visitIdentifier(IdentifierTree tree, Void none) {
    use(tree, tree.getName());
    return null;
  }

  @Override
  public Void visitMemberSelect(MemberSelectTree tree, Void none) {
    use(tree, tree.getIdentifier());
    return super.visitMemberSelect(tree, none);
  }

  @Override
  public Void visitMemberReference(MemberReferenceTree tree, Void none) {
    use(tree, tree.getName());
    return super.visitMemberReference(tree, none);
  }

  @Override
  public Void visitClass(ClassTree tree, Void none) {
    declare(tree, tree.getModifiers(), tree.getSimpleName());
    return super.visitClass(tree, none);
  }

  @Override
  public Void visitVariable(VariableTree tree, Void none) {
    declare(tree, tree.getType(), tree.getName());
    return super.visitVariable(tree, none);
  }

  @Override
  public Void visitMethod(MethodTree tree, Void none) {
    if (tree.getReturnType() != null && trees.getElement(getCurrentPath()) instanceof ExecutableElement method) {
      declare(tree, tree.getReturnType(), tree.getName());
      var described = new Message().text(1, symbol(method));
      relate(method, method.getEnclosingElement().asType(), described);
      document.child(3, described);
    }
    return super.visitMethod(tree, none);
  }

  /** Adds each method of the type's ancestors that this one overrides. */
  void relate(ExecutableElement method, TypeMirror type, Message described) {
    for (TypeMirror parent : task.getTypes().directSupertypes(type)) {
      if (parent.getKind() == TypeKind.DECLARED) {
        for (Element member : task.getTypes().asElement(parent).getEnclosedElements()) {
          if (member instanceof ExecutableElement other
              && task.getElements().overrides(method, other, (TypeElement) method.getEnclosingElement())) {
            described.child(4, new Message().text(1, symbol(other)).number(3, 1));
          }
        }
        relate(method, parent, described);
      }
    }
  }

  void use(Tree tree, Name name) {
    if (!isGuess(tree) && !isInLambdaOfUnknownCall()) {
      occurrence(end(tree) - name.length(), name, 0);
    }
  }

  /** With an argument of an unknown type, javac takes any overload that the others allow, and any unknown parameter. */
  boolean isGuess(Tree tree) {
    TreePath parent = getCurrentPath().getParentPath();
    return parent.getLeaf() instanceof MethodInvocationTree call
        && call.getMethodSelect() == tree
        && trees.getElement(getCurrentPath()) instanceof ExecutableElement method
        && (namesakes(method).size() > 1
            || method.getParameters().stream().anyMatch(each -> each.asType().getKind() == TypeKind.ERROR))
        && call.getArguments().stream()
            .map(argument -> trees.getTypeMirror(new TreePath(parent, argument)))
            .anyMatch(type -> type == null || type.getKind() == TypeKind.ERROR);
  }

  /** Such a lambda has no type. javac resolves its body all the same, which Eclipse's compiler does not. */
  boolean isInLambdaOfUnknownCall() {
    for (TreePath path = getCurrentPath(); path.getParentPath() != null; path = path.getParentPath()) {
      TreePath parent = path.getParentPath();
      if (path.getLeaf() instanceof LambdaExpressionTree
          && parent.getLeaf() instanceof MethodInvocationTree call
          && !(trees.getElement(new TreePath(parent, call.getMethodSelect())) instanceof ExecutableElement)) {
        return true;
      }
    }
    return false;
  }

  /** A tree does not say where its name is: it is the first such word after `before`. */
  void declare(Tree tree, Tree before, Name name) {
    int start = Math.max((int) trees.getSourcePositions().getStartPosition(unit, tree), end(before));
    if (!name.isEmpty() && 0 <= start && start < end(tree)) {
      Matcher word = Pattern.compile("(?<![\\w$])" + Pattern.quote(name.toString()) + "(?![\\w$])").matcher(text);
      if (word.region(start, end(tree)).find()) {
        occurrence(word.start(), name, 1);
      }
    }
  }

  int end(Tree tree) {
    return tree == null ? -1 : (int) trees.getSourcePositions().getEndPosition(unit, tree);
  }

  void occurrence(int at, Name name, int roles) {
    Element element = trees.getElement(getCurrentPath());
    if (element == null || element.asType().getKind() == TypeKind.ERROR && element instanceof TypeElement) {
      return;
    }
    if (text.startsWith(name.toString(), at)) { // Otherwise the compiler made the tree up.
      long line = unit.getLineMap().getLineNumber(at);
      int column = at - (int) unit.getLineMap().getStartPosition(line);
      var span = new Message().number(1, (int) line - 1).number(2, column).number(3, column + name.length());
      Element named = element.getKind() == ElementKind.CONSTRUCTOR ? element.getEnclosingElement() : element;
      document.child(2, new Message().child(8, span).text(2, symbol(named)).number(3, roles));
    }
  }

  String symbol(Element element) {
    if (!symbols.containsKey(element)) {
      symbols.put(element, newSymbol(element));
    }
    return symbols.get(element);
  }

  String newSymbol(Element element) {
    String name = "`" + element.getSimpleName() + "`";
    Element owner = element.getEnclosingElement();
    if (element instanceof PackageElement folder) {
      return "java . " + (ownPackages.contains(folder) ? "repo" : "jdk") + " . `" + folder.getQualifiedName() + ".`/";
    } else if (element instanceof TypeElement type && owner != null) {
      boolean isMember = owner instanceof TypeElement || owner instanceof PackageElement;
      return isMember && !type.getSimpleName().isEmpty()
          ? symbol(owner) + name + "#"
          : symbol(task.getElements().getPackageOf(type)) + "`" + task.getElements().getBinaryName(type) + "`#";
    } else if (element instanceof ExecutableElement) {
      return symbol(owner) + name + "(+" + namesakes(element).indexOf(element) + ").";
    }
    return element.getKind().isField() ? symbol(owner) + name + "." : "local " + symbols.size();
  }

  static List<? extends Element> namesakes(Element member) {
    Element owner = member.getEnclosingElement();
    // What the language gives an array is declared by no class.
    boolean isDeclared = owner.getEnclosingElement() != null && owner.asType().getKind() == TypeKind.DECLARED;
    return (isDeclared ? owner.getEnclosedElements() : List.<Element>of()).stream()
        .filter(each -> each instanceof ExecutableElement && each.getSimpleName().equals(member.getSimpleName()))
        .toList();
  }

  /** A protocol buffer. */
  static class Message extends ByteArrayOutputStream {
    Message number(int field, int value) {
      return varint(field << 3).varint(value);
    }

    Message text(int field, String value) {
      return sized(field, value.getBytes(StandardCharsets.UTF_8));
    }

    Message child(int field, Message value) {
      return sized(field, value.toByteArray());
    }

    Message sized(int field, byte[] content) {
      varint(field << 3 | 2).varint(content.length).writeBytes(content);
      return this;
    }

    Message varint(int value) {
      for (; value > 127; value >>>= 7) {
        write(value & 127 | 128);
      }
      write(value);
      return this;
    }
  }
}
