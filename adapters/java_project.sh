# Describes the current folder as one Eclipse project of all its source folders, since a Maven or Gradle import
# downloads. It changes the repo, so run it in a copy.
echo '<projectDescription><name>repo</name><natures>
  <nature>org.eclipse.jdt.core.javanature</nature></natures></projectDescription>' > .project
roots=$(find . -type d -path '*/src/*/java*' -prune | sort | cut -c3- | sed 's/&/\&amp;/g')
[ -n "$roots" ] || { [ -d src ] && roots=src; }
{
  echo '<classpath><classpathentry kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER"/>'
  echo "$roots" | sed 's|.*|<classpathentry kind="src" excluding="module-info.java" path="&"/>|'
  echo '<classpathentry kind="output" path=".classes"/></classpath>'
} > .classpath
